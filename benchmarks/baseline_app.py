"""The service as people write it: FastAPI, `def` routes that return dicts, gensim with mmap."""

import os

from fastapi import FastAPI
from gensim.models import KeyedVectors
from pydantic import BaseModel

app = FastAPI()
vectors = KeyedVectors.load(os.environ["BASELINE_MODEL"], mmap="r")


class Body(BaseModel):
    word: str = ""
    words: list[str] = []
    texts: list[str] = []
    positive: list[str] = []
    negative: list[str] = []


@app.post("/vector")
def vector(body: Body):
    return {"word": body.word, "vector": vectors[body.word].tolist()}


@app.post("/vectors")
def many(body: Body):
    return {"results": [{"word": word, "vector": vectors[word].tolist()} for word in body.words]}


@app.post("/embed")
def embed(body: Body):
    rows = (vectors.get_sentence_vector(text.lower().split()) for text in body.texts)
    return {"results": [{"vector": row.tolist()} for row in rows]}


@app.get("/neighbors")
def neighbors(word: str, k: int = 10, letters_only: bool = False):
    found = vectors.most_similar(word, topn=k * (1 + letters_only))
    return {"neighbors": [{"word": w, "score": s} for w, s in found if w.isalpha()][:k]}


@app.post("/neighbors")
def analogy(body: Body):
    found = vectors.most_similar(body.positive, body.negative)
    return {"neighbors": [{"word": word, "score": score} for word, score in found]}
