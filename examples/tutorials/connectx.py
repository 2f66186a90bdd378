"""A Kaggle game from three functions."""

import connectx_features

import sparring

game = sparring.kaggle_game("connectx", connectx_features)
