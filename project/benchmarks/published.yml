# Test F1 in the papers, by row and corpus, and speed against the labeler's.
# Liu et al. 2020, Table IV; and Ye and Ling 2018, whose hscrf and gscrf rows have the LM encoder.
labeler: {conll2000: 93.31, conll2003: 88.46, pku: 92.87, msr: 95.19, speed: 1.00}
crf: {conll2000: 93.84, conll2003: 88.83, pku: 93.57, msr: 95.47, speed: 0.60}
save: {conll2000: 94.11, conll2003: 89.02, pku: 93.53, msr: 95.39, speed: 0.19}
scnn: {conll2000: 94.16, conll2003: 89.10, pku: 94.08, msr: 95.74, speed: 0.08}
sconcat: {conll2000: 94.31, conll2003: 88.69, pku: 94.48, msr: 96.11, speed: 0.21}
sminus: {conll2000: 93.87, conll2003: 88.21, pku: 93.55, msr: 95.05, speed: 0.29}
srnn: {conll2000: 94.25, conll2003: 88.88, pku: 93.91, msr: 95.98, speed: 0.06}
grconv: {conll2000: 94.43, conll2003: 89.07, pku: 94.18, msr: 95.96, speed: 0.06}
save+raw: {conll2000: 90.15, conll2003: 81.75, pku: 90.61, msr: 92.26, speed: 0.45}
scnn+raw: {conll2000: 92.93, conll2003: 86.07, pku: 93.49, msr: 95.69, speed: 0.08}
sconcat+raw: {conll2000: 92.46, conll2003: 82.41, pku: 94.12, msr: 95.78, speed: 0.75}
srnn+raw: {conll2000: 93.31, conll2003: 83.37, pku: 94.26, msr: 96.51, speed: 0.07}
grconv+raw: {conll2000: 93.07, conll2003: 81.64, pku: 94.24, msr: 96.10, speed: 0.14}
grconv+transitions: {conll2003: 91.06}
hscrf: {conll2003: 91.27}
joint: {conll2003: 91.26}
joint-lm: {conll2003: 91.38}
