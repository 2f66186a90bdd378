"""What a goose sees: a window around its head, and facts that flood fills find out.

This source is pasted into Kaggle submissions, so it imports only NumPy. For training, numba compiles the very
same functions; integers stay below 63 bits, where the two agree.

A goose sees in its own frame: its heading is ahead, and the nearest rival is never on its left.
"""

from typing import Any

import numpy as np

Array = Any  # Older NumPy cannot subscript ndarray.
Record = Any  # One element of a structured array.

ROWS, COLUMNS, GEESE, FOOD = 7, 11, 4, 2
CELLS = ROWS * COLUMNS
LAST_STEP, HUNGER_EVERY = 199, 40
DIRECTIONS = ("NORTH", "EAST", "SOUTH", "WEST")
# The turns are named for the side that the nearest rival is on.
ACTIONS = ("ahead", "toward", "back", "away")
BACK = 2
WINDOW_LEAF, FACTS_LEAF, ACTION_LEAF = "observation['window']", "observation['facts']", "action"
CHANNELS = 6
RADIUS = 4
DEPTH = 12  # Moves that a flood looks ahead.

POSITION = np.dtype(
    [
        ("step", "i8"),
        ("lengths", "i8", GEESE),  # 0 for the dead.
        ("heading", "i8", GEESE),  # The last move, or -1 before the first.
        ("food", "i8", FOOD),  # -1 where the board had no room.
        ("geese", "i8", (GEESE, CELLS + 1)),  # Cells, head first.
    ]
)

# fmt: off
# Facts are bytes, so signed ones are shifted. A horizon is an area cut at DEPTH: how long a goose can last.
# For each of the moves ahead, toward and away. All are 0 for a move into a body.
_MOVE_FACTS = (
    "open", "eats", "tail_may_stay", "longer_threats", "shorter_threats", "threat", "exits", "room",
    "horizon", "dash", "dash_room", "safe_dash", "safe_room", "territory", "territory_horizon",
    "sole_territory", "tail_nearness", "owns_tail",
)
# For each rival, nearest first. All are 0 for the dead.
_RIVAL_FACTS = (
    "alive", "length", "lead", "longer", "shorter", "nearness", "ahead", "aside", "facing_ahead",
    "facing_aside", "options", "horizon", "safe_dash", "territory", "tail_ahead", "tail_aside",
)
# For each food, nearest first.
_FOOD_FACTS = ("ahead", "aside", "lead")
_OWN_FACTS = (
    "length", "shortness", "place", "step", "upright", "options", "best_safe_dash", "whole_territory",
    "tail_ahead", "tail_aside", "crowding",
)
# fmt: on
_MOVE_FOOD_FACTS = ("food_nearness", "food_route", "food_claim")
_MOVE_RIVAL_FACTS = ("leaves_territory", "leaves_horizon")
MOVE_FIELDS = _MOVE_FACTS + _MOVE_FOOD_FACTS + _MOVE_RIVAL_FACTS  # Their last axis is the move.
FACTS = np.dtype(
    [(name, "u1", 3) for name in _MOVE_FACTS]
    + [(name, "u1", (FOOD, 3)) for name in _MOVE_FOOD_FACTS]
    + [(name, "u1", (GEESE - 1, 3)) for name in _MOVE_RIVAL_FACTS]
    + [(f"rival_{name}", "u1", GEESE - 1) for name in _RIVAL_FACTS]
    + [("rival_food_nearness", "u1", (GEESE - 1, FOOD))]
    + [(f"food_{name}", "u1", FOOD) for name in _FOOD_FACTS]
    + [("to_end", "u1", 3), ("to_hunger", "u1", 3)]
    + [(name, "u1") for name in _OWN_FACTS]
)

# A set of cells is two words: the top four rows, and the bottom three. Floods run in lanes, one for each
# goose and direction, which the compiler turns into vector code. The lane of a goose's reversal is its whole
# lane: it starts from all its open moves at once.
LANES = 4 * GEESE
SURVEY = np.dtype(
    [
        ("room", "i8", (2, LANES)),  # Reachable if no rival interferes.
        ("territory", "i8", (GEESE, 2, LANES)),  # Reached no later than by others; [0] is the lane's goose's.
        ("claimed", "i8", (2, LANES)),  # By the rivals.
        ("front", "i8", (2, 2, LANES)),  # Of a dash, and of a safe dash, which keeps off what rivals claim.
        ("trail", "i8", (2, 2, LANES)),
        ("dash", "i8", (2, LANES)),  # For how many moves each had somewhere to go.
        ("goals", "i8", (FOOD + 1, 2, LANES)),  # Each food, and the goose's own tail.
        ("nearness", "i8", (FOOD + 1, LANES)),  # For how many moves each goal was within `room`.
        ("free", "i8", (DEPTH + 2, 2)),  # By the number of moves from now.
        ("wait", "i8", CELLS),  # Moves until a head may enter, if nobody eats.
        ("owner", "i8", CELLS),
        ("options", "i8", GEESE),  # How many moves are open.
        ("rivals", "i8", GEESE - 1),  # Of the goose being described, nearest first.
        ("planes", "u1", (CELLS, CHANNELS)),
    ]
)
_TOP_CELLS, _ROW = 4 * COLUMNS, (1 << COLUMNS) - 1
_WEST_EDGE = sum(1 << row * COLUMNS for row in range(4))
_EAST_EDGE = _WEST_EDGE << COLUMNS - 1
_STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))


def _shifted(down: Array, across: Array) -> Array:
    """[cell, *shape] the cells at these offsets from each cell."""
    row, column = np.divmod(np.arange(CELLS).reshape(-1, *[1] * down.ndim), COLUMNS)
    return np.asarray((row + down) % ROWS * COLUMNS + (column + across) % COLUMNS)


_DOWN, _ACROSS = np.array(_STEPS).T.copy()
NEIGHBOURS = _shifted(_DOWN, _ACROSS)  # [cell, direction]
_ROW_OF, _COLUMN_OF = np.divmod(np.arange(CELLS), COLUMNS)
# [cell, cell, direction] how far the second lies in that direction from the first, the short way round.
_OFFSETS = (
    ((_ROW_OF - _ROW_OF[:, None] + ROWS // 2) % ROWS - ROWS // 2)[..., None] * _DOWN
    + ((_COLUMN_OF - _COLUMN_OF[:, None] + COLUMNS // 2) % COLUMNS - COLUMNS // 2)[..., None] * _ACROSS
).astype(np.int8)
_BITS = np.array(
    [(1 << cell, 0) if cell < _TOP_CELLS else (0, 1 << cell - _TOP_CELLS) for cell in range(CELLS)]
)
_ALL_TOP, _ALL_BOTTOM = (1 << _TOP_CELLS) - 1, (1 << CELLS - _TOP_CELLS) - 1


def window_shape(view: str) -> tuple[int, ...]:
    return (ROWS, COLUMNS, CHANNELS) if view == "board" else (2 * RADIUS * (RADIUS + 1), CHANNELS)


def window_cells(view: str) -> Array:
    """[heading, mirrored, head, place in the window] the cell that is seen there."""
    span = range(-RADIUS, RADIUS + 1)
    ahead, aside = np.array([(a, b) for a in span for b in span if 0 < abs(a) + abs(b) <= RADIUS]).T
    tables = []
    for heading in range(4):
        if view == "board":  # It cannot turn by a quarter, so ahead is either up or to the right.
            down, across = _ROW_OF - ROWS // 2, _COLUMN_OF - COLUMNS // 2
            ahead, aside = (across, down) if heading % 2 else (-down, across)
        for side in ((heading + 1) % 4, (heading + 3) % 4):
            down = ahead * _DOWN[heading] + aside * _DOWN[side]
            tables.append(_shifted(down, ahead * _ACROSS[heading] + aside * _ACROSS[side]))
    return np.array(tables, np.uint8).reshape(4, 2, CELLS, -1)


def popcount(bits: int) -> int:
    return bin(bits).count("1")


def _size(cells: Array, lane: int) -> int:
    return popcount(cells[0, lane]) + popcount(cells[1, lane])


def _holds(cells: Array, lane: int, cell: int) -> bool:
    return bool(cells[0, lane] & _BITS[cell, 0] | cells[1, lane] & _BITS[cell, 1])


def _beside(rows: int) -> int:
    east = (rows & ~_EAST_EDGE) << 1 | (rows & _EAST_EDGE) >> COLUMNS - 1
    return east | (rows & ~_WEST_EDGE) >> 1 | (rows & _WEST_EDGE) << COLUMNS - 1


def _around(top: int, bottom: int) -> tuple[int, int]:
    """The neighbours of a set of cells, and stray bits beyond the board."""
    return (
        _beside(top)
        | top << COLUMNS
        | top >> COLUMNS
        | bottom >> 2 * COLUMNS
        | (bottom & _ROW) << 3 * COLUMNS,
        _beside(bottom)
        | bottom << COLUMNS
        | bottom >> COLUMNS
        | top >> 3 * COLUMNS
        | (top & _ROW) << 2 * COLUMNS,
    )


def _distance(cell: int, other: int) -> int:
    return abs(int(_OFFSETS[cell, other, 0])) + abs(int(_OFFSETS[cell, other, 1]))


def _whole_lane(position: Record, goose: int) -> int:
    return int(4 * goose + (max(position["heading"][goose], 0) + BACK & 3))


def _map_bodies(position: Record, survey: Record) -> None:
    """Finds when each cell is free."""
    wait, owner, free = survey["wait"], survey["owner"], survey["free"]
    to_hunger = HUNGER_EVERY - position["step"] % HUNGER_EVERY
    for cell in range(CELLS):
        wait[cell], owner[cell] = 0, -1
    for moves in range(DEPTH + 2):
        free[moves, 0] = free[moves, 1] = 0
    top, bottom = _ALL_TOP, _ALL_BOTTOM
    for goose in range(GEESE):
        length = position["lengths"][goose]
        for part in range(length):
            cell = position["geese"][goose, part]
            moves = length - part - (length - part > to_hunger)
            wait[cell], owner[cell] = moves, goose
            top, bottom = top ^ _BITS[cell, 0], bottom ^ _BITS[cell, 1]
            free[min(moves, DEPTH + 1), 0] |= _BITS[cell, 0]
            free[min(moves, DEPTH + 1), 1] |= _BITS[cell, 1]
    for moves in range(DEPTH + 1):
        top, bottom = top | free[moves, 0], bottom | free[moves, 1]
        free[moves, 0], free[moves, 1] = top, bottom


def _start_floods(position: Record, survey: Record) -> None:
    """Puts each lane's goose where its first move takes it, and the rivals wherever else theirs could."""
    room, territory = survey["room"], survey["territory"]
    hungry = (position["step"] + 1) % HUNGER_EVERY == 0
    for goose in range(GEESE):
        length, whole = position["lengths"][goose], _whole_lane(position, goose)
        body = position["geese"][goose]
        # Hunger frees a second cell, but too late for the goose's own head.
        late = body[length - 2] if hungry and length > 1 else -1
        top = bottom = 0
        for lane in range(4 * goose, 4 * goose + 4):
            cell = NEIGHBOURS[body[0], lane & 3]
            is_open = (length > 0) & (lane != whole) & (survey["wait"][cell] <= 1) & (cell != late)
            room[0, lane], room[1, lane] = _BITS[cell, 0] * is_open, _BITS[cell, 1] * is_open
            top, bottom = top | room[0, lane], bottom | room[1, lane]
        room[0, whole], room[1, whole] = top, bottom
        survey["options"][goose] = popcount(top) + popcount(bottom)
    for lane in range(LANES):
        goose = lane >> 2
        single = lane != _whole_lane(position, goose)
        tail = position["geese"][goose, max(position["lengths"][goose] - 1, 0)]
        for word in range(2):
            start = room[word, lane]
            territory[0, word, lane] = start
            for turn in range(1, GEESE):
                theirs = room[word, _whole_lane(position, goose + turn & 3)]
                territory[turn, word, lane] = theirs & ~(start * single)
            for kind in range(2):
                survey["front"][kind, word, lane] = survey["trail"][kind, word, lane] = start
            for item in range(FOOD):
                food = position["food"][item]
                survey["goals"][item, word, lane] = _BITS[food, word] * (food >= 0)
            survey["goals"][FOOD, word, lane] = _BITS[tail, word]
    for lane in range(LANES):
        survey["dash"][0, lane] = survey["dash"][1, lane] = _size(room, lane) > 0
        for goal in range(FOOD + 1):
            survey["nearness"][goal, lane] = 0


def _grow(top: int, bottom: int, free_top: int, free_bottom: int, moves: int) -> tuple[int, int]:
    """A goose can wait for a cell to clear only while it has cells to spend the moves on."""
    alive = -int(popcount(top) + popcount(bottom) >= moves - 1)
    near_top, near_bottom = _around(top, bottom)
    return top | near_top & free_top & alive, bottom | near_bottom & free_bottom & alive


def _flood(survey: Record) -> None:
    room, territory, claimed = survey["room"], survey["territory"], survey["claimed"]
    front, trail, goals = survey["front"], survey["trail"], survey["goals"]
    for moves in range(2, DEPTH + 1):
        free_top, free_bottom = survey["free"][moves, 0], survey["free"][moves, 1]
        for lane in range(LANES):
            top, bottom = room[0, lane], room[1, lane]
            for goal in range(FOOD + 1):
                reached = top & goals[goal, 0, lane] | bottom & goals[goal, 1, lane]
                survey["nearness"][goal, lane] += reached != 0
            room[0, lane], room[1, lane] = _grow(top, bottom, free_top, free_bottom, moves)
        for lane in range(LANES):
            claimed[0, lane] = territory[0, 0, lane] | territory[1, 0, lane]
            claimed[1, lane] = territory[0, 1, lane] | territory[1, 1, lane]
            claimed[0, lane] |= territory[2, 0, lane] | territory[3, 0, lane]
            claimed[1, lane] |= territory[2, 1, lane] | territory[3, 1, lane]
        for turn in range(GEESE):
            for lane in range(LANES):
                top, bottom = territory[turn, 0, lane], territory[turn, 1, lane]
                territory[turn, 0, lane], territory[turn, 1, lane] = _grow(
                    top, bottom, free_top & ~claimed[0, lane], free_bottom & ~claimed[1, lane], moves
                )
        for lane in range(LANES):
            claimed[0, lane] = territory[1, 0, lane] | territory[2, 0, lane] | territory[3, 0, lane]
            claimed[1, lane] = territory[1, 1, lane] | territory[2, 1, lane] | territory[3, 1, lane]
        # A dash never waits or turns back, so the goose can really follow it.
        for safe in range(2):
            for lane in range(LANES):
                top, bottom = _around(front[safe, 0, lane], front[safe, 1, lane])
                top &= free_top & ~(trail[safe, 0, lane] | claimed[0, lane] & -safe)
                bottom &= free_bottom & ~(trail[safe, 1, lane] | claimed[1, lane] & -safe)
                front[safe, 0, lane], front[safe, 1, lane] = top, bottom
                trail[safe, 0, lane] |= top
                trail[safe, 1, lane] |= bottom
                survey["dash"][safe, lane] += top | bottom != 0


def face(position: Record, survey: Record, goose: int) -> int:
    """Sorts the rivals. Returns the direction of the side where the nearest that is not in line lies."""
    head, right = position["geese"][goose, 0], max(position["heading"][goose], 0) + 1 & 3
    rivals = survey["rivals"]
    for turn in range(1, GEESE):
        rival = goose + turn & 3
        length = position["lengths"][rival]
        distance = _distance(head, position["geese"][rival, 0]) if length else ROWS + COLUMNS
        # One number that sorts by distance, then longest first, and ends in who it is.
        rivals[turn - 1] = distance << 16 | CELLS - length << 8 | turn
    first, last = min(rivals[0], min(rivals[1], rivals[2])), max(rivals[0], max(rivals[1], rivals[2]))
    rivals[0], rivals[1], rivals[2] = first, rivals[0] + rivals[1] + rivals[2] - first - last, last
    aside = 0
    for place in range(GEESE - 1):
        rival = rivals[place] = goose + rivals[place] & 3
        offset = int(_OFFSETS[head, position["geese"][rival, 0], right]) * (position["lengths"][rival] > 0)
        aside = aside * 16 + offset
    return int(right + 2 * (aside < 0) & 3)


def aim(heading: int, side: int, action: int) -> int:
    """The direction that an action stands for."""
    return (side if action & 1 else heading) ^ action & 2


def _describe_move(position: Record, survey: Record, lane: int, move: int, facts: Record) -> None:
    goose = lane >> 2
    cell, length = NEIGHBOURS[position["geese"][goose, 0], lane & 3], position["lengths"][goose]
    longer = shorter = threat = stays = 0
    for place in range(GEESE - 1):
        rival = survey["rivals"][place]
        theirs = _whole_lane(position, rival)
        meets = _distance(cell, position["geese"][rival, 0]) == 1
        meets &= (survey["dash"][0, theirs] > 0) & (
            NEIGHBOURS[position["geese"][rival, 0], theirs & 3] != cell
        )
        longer += meets & (position["lengths"][rival] >= length)
        shorter += meets & (position["lengths"][rival] <= length)
        threat += meets * (4 - survey["options"][rival])
        eats = max(survey["nearness"][0, theirs], survey["nearness"][1, theirs]) == DEPTH - 1
        stays += eats & (survey["owner"][cell] == rival)
        territory = _size(survey["territory"][rival - goose & 3], lane)
        facts["leaves_territory"][place, move] = territory
        facts["leaves_horizon"][place, move] = min(territory, DEPTH)
    exits = 0
    for direction in range(4):
        exits += (survey["wait"][NEIGHBOURS[cell, direction]] <= 2) & (direction != lane + BACK & 3)
    mine, claimed = survey["territory"][0], survey["claimed"]
    room, territory = _size(survey["room"], lane), _size(mine, lane)
    facts["open"][move] = 1
    facts["eats"][move] = (cell == position["food"][0]) | (cell == position["food"][1])
    facts["tail_may_stay"][move] = stays
    facts["longer_threats"][move], facts["shorter_threats"][move] = longer, shorter
    facts["threat"][move], facts["exits"][move] = threat, exits
    facts["room"][move], facts["horizon"][move] = room, min(room, DEPTH)
    facts["dash"][move], facts["dash_room"][move] = survey["dash"][0, lane], _size(survey["trail"][0], lane)
    facts["safe_dash"][move] = survey["dash"][1, lane]
    facts["safe_room"][move] = _size(survey["trail"][1], lane)
    facts["territory"][move], facts["territory_horizon"][move] = territory, min(territory, DEPTH)
    sole = popcount(mine[0, lane] & ~claimed[0, lane]) + popcount(mine[1, lane] & ~claimed[1, lane])
    facts["sole_territory"][move] = min(sole, 2 * DEPTH)
    facts["tail_nearness"][move] = survey["nearness"][FOOD, lane]
    facts["owns_tail"][move] = _holds(mine, lane, position["geese"][goose, length - 1])


def _describe_rivals(position: Record, survey: Record, goose: int, side: int, facts: Record) -> None:
    head, heading = position["geese"][goose, 0], max(position["heading"][goose], 0)
    length, longer = position["lengths"][goose], 0
    for place in range(GEESE - 1):
        rival = survey["rivals"][place]
        theirs = position["lengths"][rival]
        if not theirs:
            break
        cell, tail = position["geese"][rival, 0], position["geese"][rival, theirs - 1]
        lane, facing = _whole_lane(position, rival), position["heading"][rival]
        longer += 1 + (theirs > length) - (theirs < length)
        facts["rival_alive"][place], facts["rival_length"][place] = 1, theirs
        facts["rival_lead"][place] = min(max(theirs - length, -5), 5) + 5
        facts["rival_longer"][place], facts["rival_shorter"][place] = theirs > length, theirs < length
        facts["rival_nearness"][place] = 9 - _distance(head, cell)
        facts["rival_ahead"][place] = _OFFSETS[head, cell, heading] + 5
        facts["rival_aside"][place] = _OFFSETS[head, cell, side] + 5
        facts["rival_facing_ahead"][place] = 1 + (facing == heading) - (facing == heading ^ 2)
        facts["rival_facing_aside"][place] = 1 + (facing == side) - (facing == side ^ 2)
        facts["rival_options"][place] = survey["options"][rival]
        facts["rival_horizon"][place] = min(_size(survey["room"], lane), DEPTH)
        facts["rival_safe_dash"][place] = survey["dash"][1, lane]
        facts["rival_territory"][place] = _size(survey["territory"][0], lane)
        facts["rival_tail_ahead"][place] = _OFFSETS[head, tail, heading] + 5
        facts["rival_tail_aside"][place] = _OFFSETS[head, tail, side] + 5
    facts["place"] = longer


def _describe_food(position: Record, survey: Record, goose: int, side: int, facts: Record) -> None:
    head, heading = position["geese"][goose, 0], max(position["heading"][goose], 0)
    nearness, whole, food = survey["nearness"], _whole_lane(position, goose), position["food"]
    # Equally near ones go by cell, so that the order in which Kaggle lists them does not matter.
    second_first = nearness[1, whole] * 128 + food[1] > nearness[0, whole] * 128 + food[0]
    for place in range(FOOD):
        item = place ^ second_first
        if food[item] < 0:
            break
        best = 0
        for rank in range(GEESE - 1):
            theirs = nearness[item, _whole_lane(position, survey["rivals"][rank])]
            facts["rival_food_nearness"][rank, place] = theirs
            best = max(best, theirs)
        facts["food_lead"][place] = min(max(nearness[item, whole] - best, -3), 3) + 3
        facts["food_ahead"][place] = _OFFSETS[head, food[item], heading] + 5
        facts["food_aside"][place] = _OFFSETS[head, food[item], side] + 5
        for move in range(3):
            lane = 4 * goose + (heading if move == 0 else side ^ 2 * (move - 1))
            facts["food_nearness"][place, move] = nearness[item, lane]
            facts["food_route"][place, move] = nearness[item, lane] >= max(nearness[item, whole], 1)
            ours = _holds(survey["territory"][0], lane, food[item])
            facts["food_claim"][place, move] = ours * (2 - _holds(survey["claimed"], lane, food[item]))


def _describe_self(position: Record, survey: Record, goose: int, side: int, facts: Record) -> None:
    head, heading = position["geese"][goose, 0], max(position["heading"][goose], 0)
    lengths, step, whole = position["lengths"], position["step"], _whole_lane(position, goose)
    tail = position["geese"][goose, lengths[goose] - 1]
    for scale in range(3):
        facts["to_end"][scale] = min(LAST_STEP - step, 4 << 2 * scale)
        facts["to_hunger"][scale] = min(HUNGER_EVERY - step % HUNGER_EVERY, 3 << 2 * scale)
    facts["length"], facts["shortness"] = lengths[goose], max(4 - lengths[goose], 0)
    facts["step"], facts["upright"], facts["options"] = step, heading & 1 == 0, survey["options"][goose]
    facts["best_safe_dash"] = survey["dash"][1, whole]
    facts["whole_territory"] = _size(survey["territory"][0], whole)
    facts["tail_ahead"], facts["tail_aside"] = (
        _OFFSETS[head, tail, heading] + 5,
        _OFFSETS[head, tail, side] + 5,
    )
    facts["crowding"] = lengths[0] + lengths[1] + lengths[2] + lengths[3]


def _paint(position: Record, survey: Record) -> None:
    """The channels that are the same for all: blocked, moves until free, head, food."""
    planes = survey["planes"]
    for cell in range(CELLS):
        wait = survey["wait"][cell]
        planes[cell, 0], planes[cell, 1], planes[cell, 2], planes[cell, 3] = wait > 1, min(wait, DEPTH), 0, 0
    for goose in range(GEESE):
        if position["lengths"][goose]:
            planes[position["geese"][goose, 0], 2] = 1
    for item in range(FOOD):
        if position["food"][item] >= 0:
            planes[position["food"][item], 3] = 1


def _look(survey: Record, goose: int, lane: int, cells: Array, window: Array) -> None:
    """Adds two channels to the painted ones: the goose's own body, and the rivals' territory."""
    for place in range(len(cells)):
        cell = cells[place]
        for channel in range(4):
            window[place * CHANNELS + channel] = survey["planes"][cell, channel]
        window[place * CHANNELS + 4] = survey["owner"][cell] == goose
        window[place * CHANNELS + 5] = _holds(survey["claimed"], lane, cell)


def observe(
    positions: Array,
    surveys: Array,
    cells: Array,
    windows: Array,
    facts: Array,
    masks: Array,
    directions: Array,
) -> None:
    """Fills in what each living goose of N positions sees.

    Args:
        positions: [N] POSITION.
        surveys: [1] SURVEY, to work in.
        cells: from `window_cells`.
        windows: [N, geese, places * channels].
        facts: [N, geese] FACTS, all 0.
        masks: [N, geese, actions]. Reversals and moves into bodies are illegal, unless nothing else is left.
        directions: [N, geese, actions] the direction that each action stands for.
    """
    survey = surveys[0]
    for game in range(len(positions)):
        position = positions[game]
        _map_bodies(position, survey)
        _start_floods(position, survey)
        _flood(survey)
        _paint(position, survey)
        for goose in range(GEESE):
            if not position["lengths"][goose]:
                continue
            heading, side = max(position["heading"][goose], 0), face(position, survey, goose)
            own = facts[game, goose]
            for action in range(4):
                direction = aim(heading, side, action)
                directions[game, goose, action] = direction
                is_open = action != BACK and survey["dash"][0, 4 * goose + direction] > 0
                masks[game, goose, action] = is_open or not survey["options"][goose]
                if is_open:
                    _describe_move(position, survey, 4 * goose + direction, min(action, 2), own)
            masks[game, goose, BACK] = position["heading"][goose] < 0
            _describe_rivals(position, survey, goose, side, own)
            _describe_food(position, survey, goose, side, own)
            _describe_self(position, survey, goose, side, own)
            seen = cells[heading, int(side != heading + 1 & 3), position["geese"][goose, 0]]
            _look(survey, goose, _whole_lane(position, goose), seen, windows[game, goose])
