"""The figures of Mino, Goto and Yamada, "External information retrieval with Perplexity for Named Entity Recognition".

Each table is keyed by the dataset's name.
"""

ALPHAS = (0.1, 0.25, 0.5, 0.75, 0.9)
SELECTED_ALPHAS = {"ncbi": 0.9, "wnut17": 0.5}
FIGURE_NUMBERS = {"ncbi": 2, "wnut17": 3}

# Table 1: train, dev and test sentences, tags, and mean length.
STATISTICS = {"ncbi": (5424, 923, 940, 2, 25.01), "wnut17": (3394, 1009, 1287, 7, 18.48)}

# Table 2: test F1. NCBI has one label, so its micro and macro averages are equal.
MICRO_F1 = {
    "ncbi": {"cl-kl": 88.30, "none": 88.72, "bertscore": 89.33, "random": 87.42, "equation-1": 90.12},
    "wnut17": {"cl-kl": 60.18, "none": 59.44, "bertscore": 59.08, "random": 60.04, "equation-1": 60.88},
}
MACRO_F1 = {"wnut17": {"cl-kl": 52.02, "none": 52.27, "bertscore": 50.98, "random": 51.78, "equation-1": 53.13}}

# Table 3: coverage in percent, on train and on test.
COVERAGE = {
    "ncbi": {"bertscore": (52.5, 49.5), "random": (2.1, 2.4), "equation-1": (52.6, 38.8)},
    "wnut17": {"bertscore": (56.4, 7.0), "random": (0.8, 0.8), "equation-1": (36.5, 6.0)},
}

# Training time on an A100.
HOURS = {"ncbi": {"none": 6.5, "equation-1": 8.0}, "wnut17": {"none": 6.0, "equation-1": 8.0}}
