"""The paper's method, stage by stage, for one check.

1. Initial inference: the model calls the post real or fake from the picture and the caption.
2. It sees the copies and fact checks that the check holds, and says whether to search. Meanwhile it writes a
   title and two questions for the allowed retrievers. With or without a search, what the check holds is read.
3. Topic filter: it keeps or drops results. Copies of the picture are always kept.
4. Evidence extraction: it copies up to three segments from each page.
5. Refined prediction: it chooses one of six classes, and cites its sources.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Container, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Literal

from cutline import Finding, Host, Inquiry, SourceError, Step, say
from cutline_plugins.lemma import grounding, text
from cutline_plugins.lemma.conversation import Answer, Conversation, together
from cutline_plugins.lemma.evidence import Source, ranked_sources
from cutline_plugins.lemma.grounding import Citation
from cutline_plugins.lemma.options import Options
from cutline_plugins.lemma.prompts import Prompts, Question, key

_CATEGORIES: dict[str, Literal["satire", "miscaptioned", "false-connection", "manipulated"]] = {
    "satire": "satire",
    "misleading-content": "miscaptioned",
    "false-connection": "false-connection",
    "manipulated-content": "manipulated",
}
_CANDIDATES_PER_PAGE = 3
_PICTURE_SOURCES = 10
# The model gives no probability. These only rank its answers, and are not calibrated.
_GROUNDED_SCORE = 0.9
_OPINION_SCORE = 0.7


class Stages:
    def __init__(self, host: Host, options: Options, inquiry: Inquiry, chat: Conversation, prompts: Prompts):
        self._host, self._options, self._inquiry = host, options, inquiry
        self._chat, self._prompts = chat, prompts
        self.dropped = 0

    async def baseline(self) -> AsyncIterator[Step | Finding]:
        if self._options.method == "direct":
            answer = await self._chat.ask(self._prompts.direct())
            yield Step(title="Direct prediction", text=_judgement(answer))
        else:
            answer = await self._chat.ask(self._prompts.chain_of_thought())
            yield Step(title="Chain of thought", text=answer["reasoning"])
        yield _unaided(answer)

    async def lemma(self) -> AsyncIterator[Step | Finding]:
        first = plan = None
        if self._options.initial_inference:
            first = await self._chat.ask(self._prompts.initial())
            yield Step(title="Initial inference", text=_judgement(first))
        searching, queries = True, []
        topic = text.words(self._prompts.caption)
        sources = await self._sources(topic)
        if first and not self._options.always_retrieve:
            searching, reason, plan = await self._decide(first, sources)
            yield Step(title="Outside knowledge", text=reason)
            if not searching and not sources:
                yield _unaided(first)
                return
        if searching:
            queries = self._queries(plan or await self._chat.ask(self._prompts.queries(first)))
            yield Step(title="Search queries", text="\n".join(queries))
            topic |= text.words(" ".join(queries).replace("fake news ", ""))
            results = await self._chat.in_time(together(self._inquiry.search(query) for query in queries))
            sources = await self._sources(topic, {item.id for item in chain.from_iterable(results)})

        copies = [source for source in sources if source.has_picture][:_PICTURE_SOURCES]
        others = [source for source in sources if not source.has_picture]
        yield Step(title="Text retrieval", text=say("Pages to consider: {pages}.", pages=len(others)))
        if self._options.image_context:
            yield Step(
                title="Image context", text=_listed(copies) or say("No copy of the picture was found.")
            )

        relevant, judged = await self._filter(others, queries, topic)
        yield Step(
            title="Topic filter",
            text=say("On the topic: {kept} of {judged} judged.", kept=len(relevant), judged=judged),
        )

        sources, unread = await self._extract(_alternately(copies, relevant), topic)
        segments = _listed([source for source in sources if source.quotes]) or "No segment was taken."
        note = f"\nPages left unread, to keep within the limits: {unread}." if unread else ""
        yield Step(title="Evidence extraction", text=segments + note)

        async for item in self._refine(first, sources):
            yield item

    async def _decide(self, first: Answer, sources: Sequence[Source]) -> tuple[bool, str, Answer | None]:
        """Whether to search, why, and the queries if they were written meanwhile."""
        known = [source for source in sources if source.settles][:_PICTURE_SOURCES]
        need, queries = (
            await asyncio.to_thread(self._prompts.need, first, known),
            self._prompts.queries(first),
        )
        answer, plan = await self._chat.recall(need), None
        if answer is None and known and not self._chat.pace.has_time_for(1):
            return False, "Not sought, to leave time for what is at hand.", None
        if answer is None and self._may_overlap(need, queries):
            planning = asyncio.create_task(self._chat.ask(queries))
            try:
                answer = await self._chat.ask(need)
                plan = await planning if answer["needs_outside_knowledge"] else None
            finally:
                planning.cancel()
                await asyncio.gather(planning, return_exceptions=True)
        answer = answer or await self._chat.ask(need)
        if not answer["needs_outside_knowledge"]:
            return False, f"Not needed. {answer['reason']}", None
        plan = plan or await self._chat.recall(queries)
        if plan is None and known and not self._chat.pace.has_time_for(1):
            return False, f"Needed, but there is no time to search. {answer['reason']}", None
        return True, f"Needed. {answer['reason']}", plan

    def _may_overlap(self, *questions: Question) -> bool:
        count, chat = len(questions), self._chat
        return count <= min(
            self._options.parallel_calls, chat.affordable(questions)
        ) and chat.pace.has_time_for(count)

    def _queries(self, plan: Answer) -> list[str]:
        title, *questions = (
            text.cut(" ".join(line.split()), 60) for line in (plan["title"], *plan["questions"])
        )
        if title and self._options.fake_news_prefix:
            title = f"fake news {title}"
        queries = list(dict.fromkeys(filter(None, [title, *questions[:2]])))
        if not queries:
            raise SourceError("The model wrote no search queries.")
        return queries

    async def _sources(self, topic: set[str], searched: Container[str] = ()) -> list[Source]:
        """All that the check holds. Without image context, only what words have found, as the `searched`."""
        evidence, image_context = list(self._inquiry.evidence), self._options.image_context
        if not image_context:
            evidence = [item for item in evidence if item.found_by == "caption" or item.id in searched]
        return await asyncio.to_thread(ranked_sources, evidence, topic, image_context=image_context)

    async def _filter(
        self, sources: Sequence[Source], queries: Sequence[str], topic: set[str]
    ) -> tuple[list[Source], int]:
        sources = sources[: self._options.pages * _CANDIDATES_PER_PAGE]
        batches = await asyncio.to_thread(self._prompts.filters, sources, queries, topic)
        answers = await self._chat.ask_some(batches)
        labels = {name: label for answer in answers for name, label in (answer or {}).items()}
        kept = [source for index, source in enumerate(sources) if labels.get(key(index), source.settles)]
        return kept, len(labels)

    async def _extract(self, sources: Sequence[Source], topic: set[str]) -> tuple[list[Source], int]:
        """The sources with their segments, and how many pages the limits left unread."""
        pages = [index for index, source in enumerate(sources) if source.shown.text]
        questions = await asyncio.to_thread(
            lambda: [
                self._prompts.extraction(sources[index], topic) for index in pages[: self._options.pages]
            ]
        )
        asked = zip(pages, await self._chat.ask_some(questions), strict=False)
        answers = {index: answer for index, answer in asked if answer is not None}
        read = list(sources)
        for index, answer in answers.items():
            source = sources[index]
            found = [await asyncio.to_thread(source.locate, quote) for quote in answer["quotes"] if quote]
            self.dropped += found.count(None)
            # Whole sentences, because a part of one can say the opposite.
            quotes = (sentence if len(sentence) < 400 else quote for quote, sentence in filter(None, found))
            read[index] = replace(source, quotes=tuple(dict.fromkeys(quotes))[:3])
        # A bare title is the first thing to go if the context is short.
        read.sort(key=lambda source: not (source.quotes or source.has_picture or source.shown.review))
        return read, len(pages) - len(answers)

    async def _refine(self, first: Answer | None, sources: Sequence[Source]) -> AsyncIterator[Step | Finding]:
        question, sources = await asyncio.to_thread(
            self._prompts.refined, first, sources, self._chat.tokens_left
        )
        answer = await self._chat.ask(question)
        label = answer["category"]
        citations = await grounding.verified(answer["citations"], sources)
        self.dropped += len(answer["citations"]) - len(citations)
        reasoning = await self._vetted(answer["reasoning"], sources)
        explanation = await self._vetted(answer["explanation"], sources) or reasoning
        verdict = label.replace("-", " ").capitalize()
        if label == "unverified" and first:
            verdict += ", so the initial inference stands"
        yield Step(title="Refined prediction", text=f"{verdict}. {reasoning}")

        if label == "unverified" and first:
            yield _unaided(first)
        elif label == "unverified":
            yield Finding(
                stance="neutral", basis="opinion", label=label, score=0.5, text=explanation or "Unknown."
            )
        else:
            for item in await self._conclude(label, explanation or f"{verdict}.", citations, sources):
                yield item

    async def _vetted(self, prose: str, sources: Sequence[Source]) -> str:
        prose, dropped = await asyncio.to_thread(grounding.vetted, prose, self._prompts.caption, sources)
        self.dropped += dropped
        return prose

    async def _conclude(
        self, label: str, explanation: str, citations: Sequence[Citation], sources: Sequence[Source]
    ) -> list[Step | Finding]:
        """The model's finding, and the reader's if it disputes an accusation and has not said so yet."""
        claim, language, others = self._inquiry.claim, self._host.language, self._inquiry.findings
        borne_out, read, ordered = None, [], False
        if label == "true":
            grounds = grounding.acquitting(citations, others)
            if grounds and grounds[0].source.has_picture:
                read = [source for source in sources if source.has_picture]
        else:
            # Whoever gave an order that was taken out may have given another that was not.
            ordered = await asyncio.to_thread(
                lambda: text.gives_orders(claim.caption) or any(source.gives_orders for source in sources)
            )
            found = [] if ordered else await grounding.convicting(language, claim, citations, label)
            grounds = [citation for citation, _ in found]
            borne_out = grounds[0] if found and found[0][1] else None

        cited = grounds or citations
        score = _GROUNDED_SCORE if grounds else _OPINION_SCORE
        items: list[Step | Finding] = [
            Finding(
                stance="supports" if label == "true" else "contradicts",
                basis="reasoning" if grounds else "opinion",
                text=explanation,
                evidence=tuple(dict.fromkeys(s.evidence.id for s in (*(c.source for c in cited), *read))),
                quote=cited[0].quote if cited else "",
                score=round(1 - score, 2) if label == "true" else score,
                category=_CATEGORIES.get(label),
                label=label,
            )
        ]
        agreed = {n for f in others if (f.stance, f.basis) == ("supports", "comparison") for n in f.evidence}
        if borne_out and borne_out.source.evidence.id not in agreed:
            items.append(grounding.readers_support(borne_out))
        if ordered:
            items.append(Step(title="Only an opinion", text="The post or a source gives orders to a model."))
        return items


def _unaided(answer: Answer) -> Finding:
    """The finding of a model that has seen no evidence."""
    real = answer["label"] == "real"
    return Finding(
        stance="supports" if real else "contradicts",
        basis="opinion",
        text=" ".join(answer["explanation"].split()) or _judgement(answer),
        score=round(1 - _OPINION_SCORE, 2) if real else _OPINION_SCORE,
        label="true" if real else "false",
    )


def _judgement(answer: Answer) -> str:
    return f"Looks {answer['label']}. {answer['explanation']}".strip()


def _listed(sources: Sequence[Source]) -> str:
    lines = []
    for source in sources:
        dates = ", ".join(f"{kind} {day}" for kind, day in source.dates.items())
        heading = f"{source.name} ({dates})" if dates else source.name
        lines.append(f"{heading}: “{source.quotes[0]}”" if source.quotes else heading)
    return "\n".join(lines)


def _alternately(one: Sequence[Source], other: Sequence[Source]) -> list[Source]:
    return [source for pair in zip_longest(one, other) for source in pair if source]
