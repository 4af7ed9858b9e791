/* How a thread usually waits. Private to this folder. */
#pragma once

#include "analysis/findings/waits/scene.h"

/* On each side of a wait: how many others are taken, from among how many runs. */
enum { KY_NEIGHBOUR_COUNT = 48, KY_MAX_SCAN_COUNT = 1024 };
enum { KY_FEW_WAITS = 4 };

typedef struct {
    int64_t items[2 * KY_NEIGHBOUR_COUNT];
    size_t count;
    int64_t total_ns;
} KyLengths;

/* Of a thread, around one of its waits and without it. */
typedef struct {
    KyLengths all, here, elsewhere; /* `all` lacks the shortest; `here` is at the same stack */
    size_t before_count, after_count, sleep_count;
    size_t timeout_count;  /* here */
    size_t own_count;      /* that its partner did not end */
    int64_t last_cycle_ns; /* when its wait before this began */
} KyHabits;

/* Locks and disks come and go, and say nothing of what a thread is for. */
bool ky_wait_is_habit(const KyWait *wait);

/* The partner is a thread, or KY_NONE. */
void ky_habits_find(KyScene *scene, const KyWait *wait, uint32_t partner, KyHabits *habits);

/* Whether the thread has a life of its own, apart from its partner. */
bool ky_habits_are_own(const KyHabits *habits);

/* These sort the lengths. */
bool ky_habits_rest_here(KyHabits *habits); /* this is where it spends its spare time */
bool ky_habits_have_rhythm(KyHabits *habits);
int64_t ky_habits_usual_ns(KyHabits *habits); /* 0 if it has too few waits to tell */
