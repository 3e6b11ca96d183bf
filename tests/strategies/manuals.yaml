# Model-labelled questions on three invented manuals, worded as a user might ask.
- id: m1
  type: text
  question: "How much water can the Kestrel move per hour?"
  answer: "4,200 litres"
  evidence: "It moves up to 4,200 litres an hour."
- id: m2
  type: text
  question: "what is the pump impeler made from"
  answer: "glass-filled nylon"
  evidence: "the impeller is made of glass-filled nylon"
- id: m3
  type: text
  question: "Can I pump fuel with the P40?"
  answer: "never"
  evidence: "The pump must never be used for petrol or other flammable liquids."
- id: m4
  type: text
  question: "How much clearance does the pump need for cooling?"
  answer: "30 cm"
  evidence: "Leave a gap of 30 cm behind the motor"
- id: m5
  type: text
  question: "Maximum suction hose length?"
  answer: "7 metres"
  evidence: "The suction hose may be no longer than 7 metres."
- id: m6
  type: text
  question: "What do I do before starting the pump for the first time?"
  answer: "fill it with water"
  evidence: "Pour in water until it overflows."
- id: m7
  type: text
  question: "How heavy is the high-head pump?"
  answer: "17 kg"
  evidence: "Weight | 14 kg | 17 kg"
- id: m8
  type: text
  question: "What is the maximum pressure of the standard Kestrel?"
  answer: "4.5 bar"
  evidence: "Maximum pressure | 4.5 bar | 6.2 bar"
- id: m9
  type: text
  question: "How often should the shaft seal be changed?"
  answer: "every 2,000 operating hours"
  evidence: "It should be replaced every 2,000 operating hours."
- id: m10
  type: text
  question: "What torque for the pump's housing bolts?"
  answer: "18 Nm"
  evidence: "Tighten the housing bolts to 18 Nm"
- id: m11
  type: text
  question: "What does E1 mean on the pump?"
  answer: "it has run dry"
  evidence: "Fault E1 means that the pump has run dry."
- id: m12
  type: text
  question: "My Kestrel shows E2. What should I do?"
  answer: "wait, then reset it"
  evidence: "Wait twenty minutes, then press the reset button under the terminal cover."
- id: m13
  type: text
  question: "Why is my pump rattling?"
  answer: "gravel in the impeller"
  evidence: "A rattling noise usually comes from gravel in the impeller."
- id: m14
  type: text
  question: "How long is the Kestrel's warranty?"
  answer: "three years"
  evidence: "The pump is covered for three years"
- id: m15
  type: text
  question: "How big is the compressor's tank?"
  answer: "90 litres"
  evidence: "Its steel tank holds 90 litres."
- id: m16
  type: text
  question: "At what pressure does the Osprey cut out?"
  answer: "10 bar"
  evidence: "The pressure switch stops the motor at 10 bar"
- id: m17
  type: text
  question: "Which fuse does the C9 need?"
  answer: "16 A slow"
  evidence: "The supply needs a 16 A slow fuse."
- id: m18
  type: text
  question: "Which oil goes in the compresor?"
  answer: "SAE 30 mineral oil"
  evidence: "Use only SAE 30 mineral oil."
- id: m19
  type: text
  question: "How often do I drain condensate from the tank?"
  answer: "every evening"
  evidence: "It must be let out through the drain cock every evening."
- id: m20
  type: text
  question: "How do I replace the belt?"
  answer: "slide the motor inwards"
  evidence: "Loosen the four motor nuts and slide the motor inwards."
- id: m21
  type: text
  question: "How tight should the belt be?"
  answer: "10 mm of give"
  evidence: "tension it until it gives 10 mm under a thumb"
- id: m22
  type: text
  question: "Air hisses from the switch. What is wrong?"
  answer: "dirt in the non-return valve"
  evidence: "Dirt is holding the non-return valve open."
- id: m23
  type: text
  question: "What does fault E2 mean on the Osprey?"
  answer: "a phase is missing"
  evidence: "Fault E2 appears when a phase is missing from the supply."
- id: m24
  type: text
  question: "How powerful is the heater?"
  answer: "2 kW"
  evidence: "A ceramic element gives 2 kW of heat."
- id: m25
  type: text
  question: "How high should the Wren be mounted?"
  answer: "1.8 metres"
  evidence: "Mount the bracket at least 1.8 metres above the floor."
- id: m26
  type: text
  question: "How do I stop children from changing the heater's settings?"
  answer: "lock the keypad"
  evidence: "Hold the moon button for five seconds to lock the keypad."
- id: m27
  type: text
  question: "What is the range of the remote?"
  answer: "six metres"
  evidence: "It works over a distance of six metres."
- id: m28
  type: text
  question: "How often should the heater's filters be cleaned?"
  answer: "every two weeks"
  evidence: "Vacuum the intake filter every two weeks."
- id: m29
  type: text
  question: "heater error E1"
  answer: "the sensor is disconnected"
  evidence: "Fault E1 means that the temperature sensor is disconnected."
- id: m30
  type: text
  question: "Is a burnt smell normal?"
  answer: "on first use"
  evidence: "A smell of burning on first use is harmless"
