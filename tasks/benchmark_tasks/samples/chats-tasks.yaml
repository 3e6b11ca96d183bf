# Questions on chats.jsonl. Both are model-labelled, and the people in them are fictional.
- {id: employer, behaviour: single-conversation, type: text, question: "Which company do I work for?", answer: [Fennick Dairy, Fennick], evidence: [lab technician at Fennick Dairy]}
- {id: dog, behaviour: single-conversation, type: text, question: "What is my dog called?", answer: Biscuit, evidence: [Her name is Biscuit]}
- {id: allergy, behaviour: single-conversation, type: text, question: "Which food am I allergic to?", answer: [walnuts, walnut], evidence: [allergic to walnuts]}
- {id: sister, behaviour: single-conversation, type: text, question: "In which city does my sister live?", answer: Ghent, evidence: [who lives in Ghent]}
- {id: vet, behaviour: single-conversation, type: text, question: "Who is our vet?", answer: [Dr. Pallister, Pallister], evidence: [Our vet is Dr. Pallister]}
- {id: novel, behaviour: assistant-said, type: text, question: "Which novel did you recommend to me?", answer: The Salt Orchard, evidence: [Try The Salt Orchard]}
- {id: stains, behaviour: assistant-said, type: text, question: "What did you tell me to use on tea stains?", answer: baking soda, evidence: [scrub them with baking soda]}
- {id: address, behaviour: knowledge-update, type: text, question: "On which street or road do I live now?", answer: Alder Road, evidence: [my flat on Tanner Street, a house on Alder Road]}
- {id: class-day, behaviour: knowledge-update, type: text, question: "On which day of the week is my pottery class?", answer: [Thursday, Thursdays], evidence: [It meets on Tuesdays, pottery has moved to Thursdays]}
- {id: best-time, behaviour: knowledge-update, type: text, question: "What is my best time for a 5K, in minutes?", answer: 28 minutes, evidence: [in 31 minutes, My best time is now 28 minutes]}
- {id: tram, behaviour: knowledge-update, type: boolean, question: "Do I still take the tram to work?", answer: no, evidence: [I am taking the tram to work, no more tram to work]}
- {id: theft-day, behaviour: temporal, type: text, question: "On what date was my bicycle stolen?", answer: [13 March 2025, 13 March], evidence: [My bicycle was stolen today]}
- {id: adoption-day, behaviour: temporal, type: text, question: "On what date did we adopt our greyhound?", answer: [18 January 2025, 18 January], evidence: [We adopted a greyhound yesterday]}
- {id: move-month, behaviour: temporal, type: text, question: "In which month did we move house?", answer: April, evidence: [we moved today]}
- {id: race-to-theft, behaviour: temporal, type: text, question: "How many days after my first 5K race was my bicycle stolen?", answer: 10 days, evidence: [I ran my first 5K race today, My bicycle was stolen today]}
- {id: since-race, behaviour: temporal, type: text, asked_at: 2025-06-07, question: "How many weeks ago did I buy my red bicycle?", answer: 4 weeks, evidence: [I bought a red second-hand bicycle]}
- {id: dog-costs, behaviour: multi-conversation, type: number, question: "How many dollars did I spend on my dog's coat and bed together?", answer: 95, evidence: [she will want a coat, I bought one today for $35, a bed for $60]}
- {id: mugs, behaviour: multi-conversation, type: number, question: "How many mugs have I made in all?", answer: 5, evidence: [I finished two mugs, I made three more mugs]}
- {id: races, behaviour: multi-conversation, type: number, question: "How many 5K races have I run?", answer: 2, evidence: [I ran my first 5K race, I ran another 5K race]}
- {id: parcel, behaviour: multi-conversation, type: text, question: "To which city must I post the birthday mugs?", answer: Ghent, evidence: [who lives in Ghent, for Ilse's birthday]}
- id: dinner
  behaviour: advice
  type: open
  question: Suggest a dinner for me tonight, and say why it suits me.
  rubric: The dinner is mild and has no walnuts, and the reply mentions the walnut allergy or the dislike of spicy food.
  evidence: [allergic to walnuts]
- {id: cat, type: text, question: "What is my cat called?", answer: []}
- {id: brother, type: text, question: "In which city does my brother live?", answer: []}
- {id: bicycle-price, type: text, question: "How many dollars did I pay for my red bicycle?", answer: []}
- {id: teacher, type: text, question: "Who teaches my pottery class?", answer: []}
