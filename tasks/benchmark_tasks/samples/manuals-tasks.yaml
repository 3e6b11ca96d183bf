# Questions on the two invented documents in manuals/. A model wrote both, so these tasks are model-labelled.
- id: pump-outdoors
  type: boolean
  question: May the Orlune DP-7 be installed outdoors without a shelter in mild weather?
  answer: true
  evidence: [The pump may be installed outdoors without a shelter]
- id: station-water
  type: boolean
  question: Must the tap water on Skarrow Island be boiled before drinking?
  answer: false
  evidence: [Tap water is rain from the roofs. It passes through an ultraviolet filter and is safe to drink without boiling.]
- id: pump-hose
  type: choice
  question: What colour is the stripe on the suction hose of the Orlune DP-7?
  choices: [violet, white, orange, green]
  answer: violet
  evidence: [The suction hose is the one with the violet stripe]
- id: station-freezers
  type: choice
  question: Which building on Skarrow Island holds the sample freezers?
  choices: [Powder House, Net Loft, Old Forge, Lantern Hut]
  answer: Powder House
  evidence: [Powder House | sample freezers]
- id: pump-night
  type: open
  question: Why did Orlune give the DP-7 a night mode?
  answer: The clicking of its valves kept young char from settling at night.
  evidence: [Orlune added this mode because the clicking of the valves was found to keep young char from settling at night.]
- id: station-footwear
  type: open
  question: What harm does scrubbing footwear on arrival at Skarrow Island prevent?
  answer: It keeps out a root fungus that would kill the sea campion, which holds the puffin burrows together.
  evidence:
    - All footwear is scrubbed in the trough at the landing
    - >-
      The island is free of a root fungus that is common on the mainland, and the fungus would kill the sea campion
      that holds the puffin burrows together.
- id: pump-grease
  type: boolean
  question: Should the drive cam of the Orlune DP-7 be greased during maintenance?
  answer: false
  evidence: [Never grease the drive cam.]
- id: station-laptops
  type: boolean
  question: May laptops be charged on Skarrow Island while the striped flag is flying?
  answer: true
  evidence: ["Under a striped flag, laptops may be charged"]
- id: pump-head
  type: choice
  question: What is the highest back pressure for the Plover head of the Orlune DP-7?
  choices: [7 bar, 3 bar, 11 bar, 15 bar]
  answer: 7 bar
  evidence: [Plover | 2.5 ml | 7 bar]
- id: station-channel
  type: choice
  question: On which channel is the radio of the Skarrow Island station kept?
  choices: [channel 71, channel 23, channel 14, channel 68]
  answer: channel 71
  evidence: [The radio is kept on channel 71]
- id: pump-socket
  type: open
  question: What goes wrong if the Orlune DP-7 shares a socket with an aerator?
  answer: The surge when the aerator starts resets the dose counter to zero.
  evidence: ["Do not share its socket with an aerator: the surge when an aerator starts resets the dose counter to zero."]
- id: station-wind
  type: open
  question: What changes for passengers to Skarrow Island when the wind is from the north-east?
  answer: The boat lands at Cobbler's Slip, and they carry their own luggage over the ridge.
  evidence:
    - >-
      When the wind is from the north-east, it lands at Cobbler's Slip instead, and passengers carry their own luggage
      over the ridge.
- id: pump-warranty
  type: boolean
  question: Does the warranty of the Orlune DP-7 stay valid if the owner changes the head?
  answer: true
  evidence: [It stays valid if the owner changes the head]
- id: station-heating
  type: boolean
  question: Is the Lantern Hut on Skarrow Island heated?
  answer: false
  evidence: ["Lantern Hut | sleeping, six bunks | no"]
- id: pump-fault
  type: choice
  question: What does the fault code F8 mean on the Orlune DP-7?
  choices: [The light sensor is blocked, The motor is too warm, The supply drum is empty, The clock battery is flat]
  answer: The light sensor is blocked
  evidence: [F8 | The light sensor is blocked]
- id: station-boat
  type: choice
  question: On which days does the supply boat leave for Skarrow Island?
  choices: [Tuesdays and Saturdays, Mondays and Fridays, Wednesdays and Sundays, Mondays and Thursdays]
  answer: Tuesdays and Saturdays
  evidence: [The supply boat Ottilie leaves Port Ennet on Tuesdays and Saturdays]
- id: pump-idle
  type: open
  question: What must be done before the Orlune DP-7 stands idle for two weeks?
  rubric: The reply says both to flush the pump with fresh water and to slacken the head bolts.
  evidence:
    - >-
      Before the pump stands idle for more than ten days, flush it with fresh water and slacken the four head bolts by
      one turn.
- id: station-horn
  type: open
  question: Where must people on Skarrow Island go when they hear three long blasts of the horn?
  rubric: The reply names the sundial, or the place behind the Old Forge.
  evidence: [Three long blasts of the horn call everyone to the sundial behind the Old Forge.]
