# Questions on documents/. Model-written and model-labelled; see README.md before changing them.
- id: manual-weight
  behaviour: same-words
  type: text
  document: dehumidifier-manual.md
  question: "How much does the D20 weigh?"
  answer: ["14 kilograms", "14 kg", "14kg"]
  evidence: ["It weighs 14 kilograms"]
- id: club-undergrad
  behaviour: paraphrased
  type: text
  document: rowing-club-rules.md
  question: "I'm at university. What would joining cost me?"
  answer: ["£155", "155 pounds"]
  evidence: ["Students pay £155 a year on showing a college card"]
- id: marsh-pictures
  behaviour: paraphrased
  type: text
  document: marsh-survey-report.md
  question: "Who was behind the camera?"
  answer: ["Priyanka Rell", "Priyanka", "Rell"]
  evidence: ["Priyanka Rell took the photographs and drew the maps"]
- id: coop-contact
  behaviour: two-passages
  type: text
  document: housing-coop-minutes.md
  question: "What is the name of the person who will be the roofing contractor's contact?"
  answer: ["Joaquim Sele", "Joaquim", "Sele"]
  evidence: ["The maintenance officer will be the contractor's only contact", "Joaquim Sele (maintenance officer)"]
- id: manual-wait
  behaviour: paraphrased
  type: text
  document: dehumidifier-manual.md
  question: "It came home lying flat in my car. How long until I can plug it in?"
  answer: ["24 hours", "24", "one day"]
  evidence: ["If it has been carried on its side at any time, extend the wait to 24 hours"]
- id: club-quorum
  behaviour: same-words
  type: text
  document: rowing-club-rules.md
  question: "What is the quorum at a general meeting?"
  answer: ["24", "24 members"]
  evidence: ["The quorum is 24 members"]
- id: marsh-cost
  behaviour: unanswerable
  type: text
  document: marsh-survey-report.md
  question: "How much did the Trust pay for the survey?"
  answer: []
- id: coop-behind
  behaviour: paraphrased
  type: text
  document: housing-coop-minutes.md
  question: "How much are people behind on their payments altogether?"
  answer: ["£2,180", "2180", "2,180 pounds"]
  evidence: ["Arrears stand at £2,180, owed by three households"]
- id: manual-price
  behaviour: unanswerable
  type: text
  document: dehumidifier-manual.md
  question: "How much does a new carbon filter cost?"
  answer: []
- id: club-sandpiper
  behaviour: two-passages
  type: text
  document: rowing-club-rules.md
  question: "What is the yearly fee for the group that Sandpiper is reserved for?"
  answer: ["£90", "90 pounds"]
  evidence: ["Sandpiper is a double, reserved for juniors", "Juniors, who are aged 12 to 17, pay £90 a year"]
- id: marsh-crested
  behaviour: same-words
  type: text
  document: marsh-survey-report.md
  question: "How many crested newts were counted at Sluice Mere?"
  answer: ["64"]
  evidence: ["We counted 64 crested newts"]
- id: coop-scaffold
  behaviour: same-words
  type: text
  document: housing-coop-minutes.md
  question: "When does the scaffolding go up?"
  answer: ["6 October", "October 6", "6 October 2025", "2025-10-06"]
  evidence: ["Scaffolding goes up on 6 October"]
- id: manual-clothes
  behaviour: paraphrased
  type: text
  document: dehumidifier-manual.md
  question: "Which setting should I pick for wet clothes?"
  answer: ["Breeze"]
  evidence: ["Breeze runs the fan at top speed and swings the flap, to dry laundry on a rack"]
- id: club-cracked
  behaviour: paraphrased
  type: text
  document: rowing-club-rules.md
  question: "I cracked a rigger this morning. Who needs to know?"
  answer: ["the Boatman"]
  evidence: ["The Boatman maintains the fleet and must be told of all damage within 48 hours"]
- id: marsh-owner
  behaviour: paraphrased
  type: text
  document: marsh-survey-report.md
  question: "Who owns the site where cows have churned up the edges?"
  answer: ["Edith Marchbank", "Marchbank"]
  evidence: ["Cattle have trampled the entire margin", "The land belongs to Edith Marchbank"]
- id: coop-fee
  behaviour: paraphrased
  type: text
  document: housing-coop-minutes.md
  question: "What will I be paying the co-op each month next year?"
  answer: ["£119", "119 pounds"]
  evidence: ["the monthly service charge will go from £112 to £119 on 1 January"]
- id: manual-tank-part
  behaviour: two-passages
  type: text
  document: dehumidifier-manual.md
  question: "What is the part number of the tank for a D12?"
  answer: ["QT-72", "QT72"]
  evidence: ["The D12 is meant for rooms of up to 25 square metres. It weighs 9 kilograms, draws 185 watts and has a tank that holds 2.5 litres. Its case is white", "ask for QT-72 for the white case"]
- id: club-captain
  behaviour: unanswerable
  type: text
  document: rowing-club-rules.md
  question: "What is the name of the current Captain?"
  answer: []
- id: marsh-urgent
  behaviour: two-passages
  type: text
  document: marsh-survey-report.md
  question: "At which pond is the most urgent task to be done?"
  answer: ["Sluice Mere"]
  evidence: ["The most urgent task is to remove the pigmyweed", "A patch of pigmyweed, an invasive alien plant, has taken hold beside the outflow"]
- id: coop-electrician
  behaviour: unanswerable
  type: text
  document: housing-coop-minutes.md
  question: "Which firm is rewiring flat 22?"
  answer: []
- id: manual-toddler
  behaviour: paraphrased
  type: text
  document: dehumidifier-manual.md
  question: "My toddler keeps messing with the controls. Which key disables them?"
  answer: ["Timer"]
  evidence: ["To lock the panel against children, hold the Timer button for 5 seconds"]
- id: club-storm
  behaviour: paraphrased
  type: text
  document: rowing-club-rules.md
  question: "How long do we have to wait once a storm is over?"
  answer: ["30 minutes", "30", "half an hour"]
  evidence: ["After thunder, crews must stay ashore until 30 minutes have passed since the last clap"]
- id: marsh-weather
  behaviour: paraphrased
  type: text
  document: marsh-survey-report.md
  question: "What sort of bad weather made them call off a trip?"
  answer: ["hail"]
  evidence: ["The visit planned for 15 April was abandoned because of hail"]
- id: coop-late
  behaviour: paraphrased
  type: text
  document: housing-coop-minutes.md
  question: "What's the latest I can put a load on in the evening?"
  answer: ["20:30", "8:30 pm", "8.30 pm"]
  evidence: ["the machines may not be started after 20:30"]
- id: manual-hose
  behaviour: same-words
  type: text
  document: dehumidifier-manual.md
  question: "What bore of hose do I need for continuous drainage?"
  answer: ["14 millimetres", "14 millimeters", "14 mm", "14mm"]
  evidence: ["push on a hose with a bore of 14 millimetres"]
- id: club-drill
  behaviour: same-words
  type: text
  document: rowing-club-rules.md
  question: "Where is the capsize drill held?"
  answer: ["Ketterby Baths", "Ketterby"]
  evidence: ["The capsize drill is held each spring at Ketterby Baths"]
- id: marsh-ph
  behaviour: same-words
  type: text
  document: marsh-survey-report.md
  question: "What was the pH of Alder Pool?"
  answer: ["6.8"]
  evidence: ["Its pH was 6.8"]
- id: coop-bulbs
  behaviour: two-passages
  type: text
  document: housing-coop-minutes.md
  question: "What is the name of the person organising the bulb planting?"
  answer: ["Wen Harcourt", "Wen", "Harcourt"]
  evidence: ["The garden officer will organise the bulb planting on 25 October", "Wen Harcourt (garden officer)"]
- id: manual-frozen
  behaviour: paraphrased
  type: text
  document: dehumidifier-manual.md
  question: "Which error shows up when it has frozen inside?"
  answer: ["E2"]
  evidence: ["E2 | The coil is iced over"]
- id: club-booking
  behaviour: paraphrased
  type: text
  document: rowing-club-rules.md
  question: "How far in advance can I book?"
  answer: ["10 days", "10"]
  evidence: ["Boats may be reserved up to 10 days ahead"]
- id: marsh-analysis
  behaviour: paraphrased
  type: text
  document: marsh-survey-report.md
  question: "Which institution did the lab analysis?"
  answer: ["Harnwick College", "Harnwick"]
  evidence: ["sent to the laboratory at Harnwick College"]
- id: coop-tree
  behaviour: paraphrased
  type: text
  document: housing-coop-minutes.md
  question: "What kind of tree replaces the sick one that's being cut down?"
  answer: ["a rowan"]
  evidence: ["The ash by the east gate is diseased and will be felled on 17 November, for £780. A rowan will be planted in its place"]
- id: manual-noise
  behaviour: unanswerable
  type: text
  document: dehumidifier-manual.md
  question: "How many decibels does the Breeze programme make?"
  answer: []
- id: club-student-rack
  behaviour: two-passages
  type: text
  document: rowing-club-rules.md
  question: "As a student with a private boat at the club, what do I pay a year in all?"
  answer: ["£275", "275 pounds"]
  evidence: ["Students pay £155 a year", "A member may keep a private boat at the club for £120 a year"]
- id: marsh-toads
  behaviour: unanswerable
  type: text
  document: marsh-survey-report.md
  question: "How many toads were counted at Brickpit Pond in 2019?"
  answer: []
- id: coop-insurer
  behaviour: same-words
  type: text
  document: housing-coop-minutes.md
  question: "With whom was the buildings insurance renewed?"
  answer: ["Pennant Mutual", "Pennant"]
  evidence: ["The buildings insurance has been renewed with Pennant Mutual"]
- id: manual-gap
  behaviour: paraphrased
  type: text
  document: dehumidifier-manual.md
  question: "How near to a wall can the back of it go?"
  answer: ["20 centimetres", "20 centimeters", "20 cm", "20cm"]
  evidence: ["Keep a clearance of 20 centimetres behind the rear grille"]
- id: club-key
  behaviour: paraphrased
  type: text
  document: rowing-club-rules.md
  question: "I can't find my entry key. What's the charge for another?"
  answer: ["£22", "22 pounds"]
  evidence: ["A lost fob is replaced for £22"]
- id: marsh-broken
  behaviour: paraphrased
  type: text
  document: marsh-survey-report.md
  question: "Which instrument stopped working?"
  answer: ["the oxygen meter"]
  evidence: ["The oxygen meter failed in the second week when its seal leaked"]
- id: coop-chickens
  behaviour: paraphrased
  type: text
  document: housing-coop-minutes.md
  question: "Why aren't we allowed chickens?"
  answer: ["rats", "because of rats", "rats have been seen near the compost bins"]
  evidence: ["Rats have been seen near the compost bins, so cooked food must no longer be put in them. A request to keep hens was refused for the same reason"]
- id: manual-odour-part
  behaviour: two-passages
  type: text
  document: dehumidifier-manual.md
  question: "What is the part number of the filter that absorbs odours?"
  answer: ["QC-58", "QC58"]
  evidence: ["The carbon filter sits behind the mesh and absorbs odours", "the carbon filter is QC-58"]
- id: club-locker
  behaviour: unanswerable
  type: text
  document: rowing-club-rules.md
  question: "How much is a locker for a year?"
  answer: []
- id: marsh-smooth
  behaviour: two-passages
  type: text
  document: marsh-survey-report.md
  question: "How many smooth newts were counted at Alder Pool and Drovers Dip together?"
  answer: ["53"]
  evidence: ["We counted 17 crested newts and 42 smooth newts", "We counted 3 crested newts and 11 smooth newts"]
- id: coop-lockers
  behaviour: unanswerable
  type: text
  document: housing-coop-minutes.md
  question: "How much will the parcel lockers cost?"
  answer: []
- id: manual-guarantee
  behaviour: paraphrased
  type: text
  document: dehumidifier-manual.md
  question: "I signed up with the maker the week I bought it. How long is my guarantee?"
  answer: ["5 years", "5"]
  evidence: ["It rises to 5 years if you register the serial number within 60 days"]
- id: club-puppy
  behaviour: paraphrased
  type: text
  document: rowing-club-rules.md
  question: "Where can my spaniel wait for me?"
  answer: ["the balcony", "on the balcony only"]
  evidence: ["Dogs are allowed on the balcony only"]
- id: marsh-cows
  behaviour: paraphrased
  type: text
  document: marsh-survey-report.md
  question: "What's the price of keeping the cows out of the water?"
  answer: ["£2,700", "2700", "2,700 pounds"]
  evidence: ["Drovers Dip should be fenced and a trough provided for the herd, at about £2,700"]
- id: coop-sofa
  behaviour: paraphrased
  type: text
  document: housing-coop-minutes.md
  question: "I want to get rid of an old sofa. Which day is the pickup?"
  answer: ["27 September", "September 27", "27 September 2025", "2025-09-27"]
  evidence: ["Bulky rubbish will be collected on 27 September"]
- id: manual-ring
  behaviour: same-words
  type: text
  document: dehumidifier-manual.md
  question: "What colour does the ring glow when the tank is full?"
  answer: ["amber"]
  evidence: ["When the tank is full, the compressor stops and the ring around the display glows amber"]
- id: club-gym
  behaviour: same-words
  type: text
  document: rowing-club-rules.md
  question: "At what time does the gym close?"
  answer: ["21:30", "9:30 pm", "9.30 pm"]
  evidence: ["The gym opens at 06:00 and closes at 21:30"]
- id: marsh-traps
  behaviour: same-words
  type: text
  document: marsh-survey-report.md
  question: "How many bottle traps were set at a pond each night?"
  answer: ["15"]
  evidence: ["then set 15 bottle traps"]
- id: coop-reserve
  behaviour: same-words
  type: text
  document: housing-coop-minutes.md
  question: "How much is in the reserve fund?"
  answer: ["£73,900", "73900", "73,900 pounds"]
  evidence: ["£73,900 in the reserve fund"]
- id: manual-mildew
  behaviour: paraphrased
  type: text
  document: dehumidifier-manual.md
  question: "What should I use so that the water bucket doesn't get mildew?"
  answer: ["vinegar", "white vinegar", "diluted white vinegar"]
  evidence: ["Rinse the tank monthly with diluted white vinegar to prevent mould"]
- id: club-hoodie
  behaviour: paraphrased
  type: text
  document: rowing-club-rules.md
  question: "I left my hoodie behind last week. Who would have it?"
  answer: ["the Steward"]
  evidence: ["The Steward runs the bar and keeps lost property"]
- id: marsh-again
  behaviour: paraphrased
  type: text
  document: marsh-survey-report.md
  question: "When do they suggest coming back to do it all again?"
  answer: ["2028"]
  evidence: ["The whole survey should be repeated in 2028"]
- id: coop-bikes
  behaviour: paraphrased
  type: text
  document: housing-coop-minutes.md
  question: "Who ends up with the old bikes that nobody comes for?"
  answer: ["the Spokes Project", "Spokes"]
  evidence: ["those unclaimed after 21 days will be given to the Spokes Project"]
- id: manual-cord
  behaviour: unanswerable
  type: text
  document: dehumidifier-manual.md
  question: "How long is the power cord?"
  answer: []
- id: club-first-year
  behaviour: two-passages
  type: text
  document: rowing-club-rules.md
  question: "What do a year's full membership and the fob deposit come to?"
  answer: ["£355", "355 pounds"]
  evidence: ["Full members pay £340 a year", "a door fob against a deposit of £15"]
- id: marsh-nitrate
  behaviour: unanswerable
  type: text
  document: marsh-survey-report.md
  question: "What was the nitrate reading at Sluice Mere?"
  answer: []
- id: coop-permit
  behaviour: two-passages
  type: text
  document: housing-coop-minutes.md
  question: "What is the name of the person who gives out visitors' parking permits?"
  answer: ["Ruth Palliser", "Ruth", "Palliser"]
  evidence: ["need a permit from the secretary for anything longer", "Ruth Palliser (secretary)"]
