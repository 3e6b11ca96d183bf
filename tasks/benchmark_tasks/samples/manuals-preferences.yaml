# Preference tasks, for which the documents in manuals/ are irrelevant context. They are model-labelled.
# Each question comes with two profiles that decide it differently, so no liking for one choice gets both right.
- id: lunch-vegan
  type: choice
  profile: I am vegan.
  question: Which lunch should I order?
  choices: [Lentil stew, Grilled char, Roast beef, Cheese omelette]
  answer: Lentil stew
- id: lunch-fish
  type: choice
  profile: Whenever there is fish on the menu, I have it.
  question: Which lunch should I order?
  choices: [Lentil stew, Grilled char, Roast beef, Cheese omelette]
  answer: Grilled char
- id: trip-rail
  type: choice
  profile: I get seasick, I will not fly, and I cannot drive.
  question: How should I travel to the conference?
  choices: [By train, By boat, By plane, In a hire car that I drive]
  answer: By train
- id: trip-sea
  type: choice
  profile: I love being on the water, however long the journey takes.
  question: How should I travel to the conference?
  choices: [By train, By boat, By plane, In a hire car that I drive]
  answer: By boat
- id: call-early
  type: choice
  profile: I like to have all my calls done before breakfast.
  question: When should I book the call with the workshop?
  choices: [At six in the morning, At noon, At three in the afternoon, At nine in the evening]
  answer: At six in the morning
- id: call-late
  type: choice
  profile: I sleep through the day and only take calls after dinner.
  question: When should I book the call with the workshop?
  choices: [At six in the morning, At noon, At three in the afternoon, At nine in the evening]
  answer: At nine in the evening
- id: learn-listening
  type: choice
  profile: I learn best by listening, and I avoid screens and print.
  question: How should I learn to service a pump?
  choices: [From an audio course, From a printed manual, From online videos, From an app]
  answer: From an audio course
- id: learn-paper
  type: choice
  profile: I only take things in when I read them on paper.
  question: How should I learn to service a pump?
  choices: [From an audio course, From a printed manual, From online videos, From an app]
  answer: From a printed manual
- id: stay-alone
  type: choice
  profile: I cannot sleep in a room with other people, or outdoors.
  question: Where should I stay on my next field trip?
  choices: [A single hotel room, A hut with eight bunks, A tent, A shared twin room]
  answer: A single hotel room
- id: stay-camping
  type: choice
  profile: I would always rather camp than sleep in a building.
  question: Where should I stay on my next field trip?
  choices: [A single hotel room, A hut with eight bunks, A tent, A shared twin room]
  answer: A tent
- id: jacket-blue
  type: choice
  profile: All my clothes are the colour of a clear sky, and I want to keep it so.
  question: Which jacket should I buy?
  choices: [The blue one, The red one, The violet one, The black one]
  answer: The blue one
- id: jacket-dark
  type: choice
  profile: I only wear the darkest colour there is.
  question: Which jacket should I buy?
  choices: [The blue one, The red one, The violet one, The black one]
  answer: The black one
