- section: History of Vessby
  sentence: After the flood, the town's harbour was rebuilt in granite by the engineer Ilse Marrow.
  name: Ilse Marrow
  reply: {description: the engineer who rebuilt the harbour of Vessby}
- section: Oda Lindqvist
  sentence: She studied law at Karsby College, and later became a judge.
  name: Karsby College
  reply: {description: the college where Oda Lindqvist studied law}
- section: Brant hoist > Parts
  sentence: The drum is driven by a Corvo M4 motor, which sits behind the side cover.
  name: Corvo M4
  reply: {description: the motor that drives the drum of the Brant hoist}
