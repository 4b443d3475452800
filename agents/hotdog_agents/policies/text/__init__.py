"""Agents that read and write: language models.

policy    `TextPolicy`: from observations to questions, and from replies to probabilities
replies   what a reply is, and keeping replies on disk
chat      `chat:MODEL`: a model behind a server
local     `hf:MODEL`: a model that runs here
"""
