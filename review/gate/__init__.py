"""A gate for an agent's CI: is a candidate run really worse than a baseline?"""
