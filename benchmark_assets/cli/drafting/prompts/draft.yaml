# Shown as earlier turns, from which a small model learns more than from the instructions.
- section: Orla kiln > Firing
  before: The Orla kiln has two heating coils.
  sentence: It must cool for 14 hours before the lid is opened.
  reply:
    question: How long do I wait to unload the Orla kiln?
    answer: 14 hours
    wrong: [6 hours, 20 hours, 30 minutes]
- section: History of Vessby
  before: ""
  sentence: After the flood, the town's harbour was rebuilt in granite by the engineer Ilse Marrow.
  reply:
    question: Who repaired the port of Vessby?
    answer: Ilse Marrow
    wrong: [Tomas Brandt, Edith Calloway, Henrik Dahl]
- section: Tern camera > Care
  before: Dust on the sensor shows as dark spots.
  sentence: Clean the lens with a dry microfibre cloth, and store the camera in its case.
  reply:
    question: What should I use to wipe the Tern camera lens?
    answer: a dry microfibre cloth
    wrong: [a damp sponge, a paper towel, a soft brush]
