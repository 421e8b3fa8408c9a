"""The word alignment with the most matches and, among those, the fewest chunks.

From each group that `meteor_groups` makes, it takes the most links that neither clash nor cost a
match. That is NP-hard, so the search is limited. It is branch and bound on a Lagrangian
relaxation: if a word of the hypothesis may have several partners, at a price for each, one pass
finds the best links. They give a bound, a guess, and the direction in which to move the prices.

`Search` calls `Matching` in its inner loops, without the GIL. Cython allows that across files only
with `cimport`, so the two share this one.
"""

import cython

from textgauge.kernels import kernel

WORD_ROWS = 13
LINK_ROWS = 9

# What a link is worth. Prices are integers, so that they round alike everywhere.
LINK = cython.declare(cython.int, 1024)
# Rounds of pricing before the search, with a shrinking step, and in each branch, with a small one.
FIRST_ROUNDS = cython.declare(cython.int, 16)
BRANCH_ROUNDS = cython.declare(cython.int, 3)


@cython.final
@cython.cclass
class Matching:
    """Partners that can be locked. In tangled families it is always a maximum matching."""

    spans: cython.int[:, ::1]
    matches: cython.int[::1]
    families: cython.int[::1]
    first: cython.Py_ssize_t
    cells: cython.int

    partner_of_j: cython.int[::1]
    partner_of_i: cython.int[::1]
    # How many times each j is locked to its partner.
    locks: cython.int[::1]
    # The next j of a tangled family, or -1.
    next_in_family: cython.int[::1]
    # At a word's first j, the next of its matches to try.
    cursors: cython.int[::1]
    # For augmenting paths. A position has been seen if it bears the current stamp.
    queue: cython.int[::1]
    reached_from: cython.int[::1]
    seen_i: cython.int[::1]
    seen_j: cython.int[::1]
    stamp: cython.int

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def start(self, length: cython.int, settled: cython.int[::1]) -> cython.void:
        self.stamp = 1
        for j in range(max(self.cells, length)):
            self.partner_of_j[j] = self.partner_of_i[j] = self.next_in_family[j] = -1
            self.locks[j] = self.seen_j[j] = self.seen_i[j] = 0
        for j in range(self.cells):
            family: cython.int = self.families[self.first + j]
            if family >= 0:
                # What a failed search has seen leads nowhere, until the matching changes.
                self.stamp += self.augment(j, False)
            if 0 <= family < j:
                self.next_in_family[j], self.next_in_family[family] = self.next_in_family[family], j
        for j in range(self.cells):
            if settled[self.first + j] >= 0:
                self.lock(j, settled[self.first + j])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def augment(self, j: cython.int, or_later: cython.bint) -> cython.bint:
        """Adds a match by moving unlocked ones, for j or for a later one of its family."""
        head: cython.int = 0
        tail: cython.int = 0
        while j >= 0:
            self.queue[tail] = j
            tail += self.partner_of_j[j] < 0
            j = self.next_in_family[j] if or_later else -1
        while head < tail:
            j = self.queue[head]
            head += 1
            cell: cython.Py_ssize_t = self.first + j
            if self.seen_j[self.spans[cell, 2]] == self.stamp:
                continue
            self.seen_j[self.spans[cell, 2]] = self.stamp
            for place in range(self.spans[cell, 0], self.spans[cell, 1]):
                i: cython.int = self.matches[place] & 0xFFFF
                if self.seen_i[i] == self.stamp or self.is_locked(i):
                    continue
                self.seen_i[i] = self.stamp
                self.reached_from[i] = j
                if self.partner_of_i[i] < 0:
                    while i >= 0:
                        j = self.reached_from[i]
                        self.partner_of_i[i] = j
                        self.partner_of_j[j], i = i, self.partner_of_j[j]
                    return True
                self.queue[tail] = self.partner_of_i[i]
                tail += 1
        return False

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def is_locked(self, i: cython.int) -> cython.bint:
        return self.partner_of_i[i] >= 0 and self.locks[self.partner_of_i[i]] > 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def is_tangled(self, j: cython.int) -> cython.bint:
        return self.families[self.first + j] >= 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def can_pair(self, j: cython.int, i: cython.int) -> cython.bint:
        return self.partner_of_j[j] == i or not (self.locks[j] or self.is_locked(i))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def lock(self, j: cython.int, i: cython.int) -> cython.bint:
        """Holds j to i, unless one is held elsewhere or that would cost a match."""
        if not self.can_pair(j, i):
            return False
        old_i: cython.int = self.partner_of_j[j]
        old_j: cython.int = self.partner_of_i[i]
        self.locks[j] += 1
        if old_i == i:
            return True
        self.partner_of_j[j], self.partner_of_i[i] = i, j
        if old_i >= 0:
            self.partner_of_i[old_i] = -1
        if old_j >= 0:
            self.partner_of_j[old_j] = -1
        family: cython.int = self.families[self.first + j]
        if family < 0 or old_i < 0 or old_j < 0:
            return True
        self.stamp += 1
        if self.augment(old_j, False) or self.augment(family, True):
            return True
        self.partner_of_j[j], self.partner_of_i[old_i] = old_i, j
        self.partner_of_j[old_j], self.partner_of_i[i] = i, old_j
        self.locks[j] = 0
        return False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def finish(self, chosen: cython.int[::1]) -> cython.void:
        """Gives each cell its match. The words outside links take the closest partner they can."""
        j: cython.int
        # A partner that fails one occurrence of a word fails them all, so they share a cursor.
        for j in range(self.cells):
            self.cursors[j] = self.spans[self.first + j, 0]
        for matcher in range(3):
            for j in range(self.cells):
                word: cython.int = self.spans[self.first + j, 2]
                while (not self.locks[j]) & (self.cursors[word] < self.spans[self.first + j, 1]):
                    match: cython.int = self.matches[self.cursors[word]]
                    if match >> 16 & 3 > matcher:
                        break
                    self.lock(j, match & 0xFFFF)
                    self.cursors[word] += 1
        for j in range(self.cells):
            if self.locks[j]:
                # The exact matches come first, and differ only in their position.
                place: cython.int = self.spans[self.first + j, 1] - 1
                i: cython.int = self.partner_of_j[j]
                while self.matches[place] >> 16 & 3 and self.matches[place] & 0xFFFF != i:
                    place -= 1
                chosen[self.first + j] = self.matches[place] & ~0xFFFF | i


@cython.final
@cython.cclass
class Search:
    """The links of one group that are best to lock."""

    matching: Matching
    # The group is the links from `start` to `stop`.
    link_j: cython.int[::1]
    link_i: cython.int[::1]
    following: cython.int[::1]
    first_apart: cython.int[::1]
    start: cython.int
    stop: cython.int
    steps_left: cython.longlong

    # The links that are locked, the best set so far, and the reasons not to take each link.
    held: cython.int[::1]
    is_held: cython.int[::1]
    held_count: cython.int
    best: cython.int[::1]
    best_count: cython.int
    barred: cython.int[::1]
    # The length of the run from each link on, and for each length a stack of links.
    runs: cython.int[::1]
    tops: cython.int[::1]
    below: cython.int[::1]
    # The group's words in the hypothesis. For each, its price and its partners beyond one.
    words: cython.int[::1]
    word_count: cython.int
    prices: cython.int[::1]
    surplus: cython.int[::1]
    # For each link, the profit and the next link of the best chain that starts with it, and the
    # start of the best chain from there on. Chains end at `stop`.
    profits: cython.int[::1]
    next_link: cython.int[::1]
    best_from: cython.int[::1]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def fits(self, link: cython.int) -> cython.bint:
        j: cython.int = self.link_j[link]
        i: cython.int = self.link_i[link]
        if self.matching.can_pair(j, i) and self.matching.can_pair(j + 1, i + 1):
            return not (self.barred[link] | self.is_held[link])
        return False

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def take(self, link: cython.int) -> cython.bint:
        """Locks the link, unless it clashes with a held one or would cost a match."""
        j: cython.int = self.link_j[link]
        if not self.matching.lock(j, self.link_i[link]):
            return False
        if not self.matching.lock(j + 1, self.link_i[link] + 1):
            self.matching.locks[j] -= 1
            return False
        self.held[self.held_count], self.is_held[link] = link, 1
        self.held_count += 1
        return True

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def release(self, kept: cython.int) -> cython.void:
        """Lets go of all but the links that were taken first."""
        for place in range(kept, self.held_count):
            link: cython.int = self.held[place]
            self.is_held[link] = 0
            self.matching.locks[self.link_j[link]] -= 1
            self.matching.locks[self.link_j[link] + 1] -= 1
        self.held_count = kept

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def take_runs(self) -> cython.void:
        """Of the links that are marked in `runs`, takes the longest run that fits, and so on."""
        longest: cython.int = 0
        link: cython.int
        for link in range(self.stop - 1, self.start - 1, -1):
            if self.runs[link]:
                run: cython.int = 1 + self.runs[self.following[link]]
                self.runs[link], self.below[link], self.tops[run] = run, self.tops[run], link
                longest = max(longest, run)
        for length in range(longest, 0, -1):
            while self.tops[length] >= 0:
                first: cython.int = self.tops[length]
                self.tops[length] = self.below[first]
                self.runs[first] = run = 0
                link = first
                while run < length and self.fits(link):
                    run, link = run + 1, self.following[link]
                if run == length:
                    while first != link and self.take(first):
                        first = self.following[first]
                elif run:
                    self.below[first], self.tops[run] = self.tops[run], first

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def guess(self) -> cython.int:
        """Tries the relaxation's links and then the others. Returns an undecided link to branch
        on, if possible one of the former that could not be had, or -1."""
        decided: cython.int = self.held_count
        link: cython.int = self.best_from[self.start]
        while link < self.stop:
            self.runs[link], link = 1, self.next_link[link]
        self.take_runs()
        for link in range(self.start, self.stop):
            self.runs[link] = self.fits(link)
        self.take_runs()
        if self.held_count > self.best_count:
            self.best_count = self.held_count
            for place in range(self.held_count):
                self.best[place] = self.held[place]
        link = self.best_from[self.start]
        while link < self.stop and self.is_held[link]:
            link = self.next_link[link]
        if link == self.stop:
            link = self.held[decided] if self.held_count > decided else -1
        self.release(decided)
        return link

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def relax(self, step: cython.int) -> cython.int:
        """Finds the most profitable chain of links, and moves each price by `step` for every
        partner too many or too few. Returns at most how many links the group can have."""
        self.steps_left -= self.stop - self.start
        profit: cython.int = 0
        head: cython.int = self.stop
        link: cython.int
        for link in range(self.stop - 1, self.start - 1, -1):
            i: cython.int = self.link_i[link]
            after: cython.int = self.best_from[self.first_apart[link]]
            rest: cython.int = self.profits[after] - self.prices[i + 1]
            # If the following link is next, it pays for the word that the two share.
            following: cython.int = self.following[link]
            if following < self.stop:
                after = following if self.profits[following] >= rest else after
                rest = max(rest, self.profits[following])
            own: cython.int = -4 * LINK if self.barred[link] else LINK - self.prices[i] + rest
            head += (link - head) * (own > profit)
            profit = max(own, profit)
            self.profits[link], self.next_link[link], self.best_from[link] = own, after, head
        while head < self.stop:
            link, head = head, self.next_link[head]
            self.surplus[self.link_i[link]] += 1
            self.surplus[self.link_i[link] + 1] += head >= self.first_apart[link]
        for place in range(self.word_count):
            i = self.words[place]
            profit += self.prices[i]
            # No word is worth more than the two links that it can be in.
            self.prices[i] = min(max(self.prices[i] + step * self.surplus[i], 0), 2 * LINK)
            self.surplus[i] = -1
        return profit // LINK

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def bar_clashes(self, link: cython.int, change: cython.int) -> cython.void:
        for other in range(self.start, self.stop):
            across: cython.int = self.link_j[link] - self.link_j[other]
            down: cython.int = self.link_i[link] - self.link_i[other]
            if across != down and (-1 <= across <= 1 or -1 <= down <= 1):
                self.barred[other] += change

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def branch(self, bound: cython.int) -> cython.bint:
        """Finds the best set with the held links and no barred one. False if the steps ran out."""
        link: cython.int = -1
        for _ in range(BRANCH_ROUNDS):
            if bound > self.best_count:
                bound = min(bound, self.relax(LINK * 3 // 128))
                link = self.guess()
        if bound <= self.best_count or link < 0:
            return True
        if self.steps_left <= 0:
            return False
        is_complete: cython.bint = True
        if self.take(link):
            self.bar_clashes(link, 1)
            is_complete = self.branch(bound)
            self.bar_clashes(link, -1)
            self.release(self.held_count - 1)
        self.barred[link] += 1
        is_complete = is_complete and self.branch(bound)
        self.barred[link] -= 1
        return is_complete or bound <= self.best_count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def prepare(self) -> cython.void:
        """Bars the links that cost a match even alone, and gives the words their first prices."""
        self.word_count = 0
        link: cython.int
        for link in range(self.start, self.stop):
            j: cython.int = self.link_j[link]
            if self.matching.is_tangled(j) or self.matching.is_tangled(j + 1):
                self.barred[link] = not self.take(link)
                self.release(0)
            self.surplus[self.link_i[link]] = self.surplus[self.link_i[link] + 1] = 0
        for link in range(self.start, self.stop):
            for i in range(self.link_i[link], self.link_i[link] + 2):
                self.words[self.word_count] = i
                self.word_count += self.surplus[i] == 0
                self.surplus[i], self.prices[i] = -1, LINK // 4

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def lock_best(self, bound: cython.int) -> cython.bint:
        """Locks the most links of the group. Returns false if there may be a larger set."""
        self.held_count = self.best_count = self.profits[self.stop] = 0
        self.best_from[self.start] = self.best_from[self.stop] = self.stop
        for link in range(self.start, self.stop + 1):
            self.barred[link] = self.is_held[link] = self.runs[link] = 0
        self.guess()
        if bound > self.best_count:
            self.prepare()
        step: cython.int = LINK // 4
        for _ in range(FIRST_ROUNDS):
            if bound > self.best_count:
                bound = min(bound, self.relax(step))
                step -= step >> 3
        is_complete: cython.bint = self.branch(bound)
        for place in range(self.best_count):
            self.take(self.best[place])
        return is_complete


@kernel
def align(
    pairs: cython.longlong[:, ::1],
    spans: cython.int[:, ::1],
    matches: cython.int[::1],
    families: cython.int[::1],
    settled: cython.int[::1],
    offsets: cython.int[::1],
    link_j: cython.int[::1],
    link_i: cython.int[::1],
    following: cython.int[::1],
    first_apart: cython.int[::1],
    stops: cython.int[::1],
    bounds: cython.int[::1],
    steps: cython.longlong,
    work: cython.int[::1],
    link_work: cython.int[::1],
    chosen: cython.int[::1],
    cut_short: cython.uchar[::1],
) -> None:
    """Fills `chosen` from the links as `group_links` left them, with `steps` for each group.

    `work` has `WORD_ROWS` items for each word of a pair, and `link_work` `LINK_ROWS` for each link
    and one more.
    """
    matching: Matching = Matching()
    matching.spans, matching.matches, matching.families = spans, matches, families
    n: cython.Py_ssize_t = work.shape[0] // WORD_ROWS
    matching.partner_of_j, matching.partner_of_i = work[:n], work[n : 2 * n]
    matching.locks, matching.next_in_family = work[2 * n : 3 * n], work[3 * n : 4 * n]
    matching.cursors, matching.queue = work[4 * n : 5 * n], work[5 * n : 6 * n]
    matching.seen_j, matching.seen_i = work[6 * n : 7 * n], work[7 * n : 8 * n]
    matching.reached_from = work[8 * n : 9 * n]
    it: Search = Search()
    it.matching, it.link_j, it.link_i = matching, link_j, link_i
    it.following, it.first_apart = following, first_apart
    it.words, it.prices = work[9 * n : 10 * n], work[10 * n : 11 * n]
    it.surplus, it.tops = work[11 * n : 12 * n], work[12 * n :]
    for length in range(n):
        it.tops[length] = -1
    n = link_work.shape[0] // LINK_ROWS
    it.held, it.is_held, it.best = link_work[:n], link_work[n : 2 * n], link_work[2 * n : 3 * n]
    it.barred, it.runs = link_work[3 * n : 4 * n], link_work[4 * n : 5 * n]
    it.below, it.profits = link_work[5 * n : 6 * n], link_work[6 * n : 7 * n]
    it.next_link, it.best_from = link_work[7 * n : 8 * n], link_work[8 * n :]
    with cython.nogil:
        for pair in range(pairs.shape[0]):
            matching.cells, matching.first = pairs[pair, 3], pairs[pair, 4]
            matching.start(pairs[pair, 1], settled)
            it.stop = offsets[pair]
            while it.stop < offsets[pair + 1]:
                it.start, it.stop, it.steps_left = it.stop, stops[it.stop], steps
                cut_short[pair] |= not it.lock_best(bounds[it.start])
            matching.finish(chosen)
