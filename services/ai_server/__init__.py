"""Plays games with the newest weights and sends their unrolls on."""
