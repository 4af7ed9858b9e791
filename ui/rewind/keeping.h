/* Writes a stretch to a file, off the GTK thread: for good, or for as long as an analyzer shows it.
 */
#pragma once

#include "analysis/findings/findings.h"
#include "ui/live_parts.h"
#include "ui/rewind/digest.h"

/* One of the two. */
typedef struct {
    KyDigest *digest;          /* borrowed */
    KyStretchRequest *request; /* taken */
} KyStretchSource;

/* Into the usual folder. The banner tells what became of it. */
void ky_save_stretch(const KyLiveParts *parts, KyStretchSource source);

/* At the evidence of one of the digest's findings, or with NULL at the selection. */
void ky_analyze_stretch(const KyLiveParts *parts, KyStretchSource source, const KyFinding *finding);
