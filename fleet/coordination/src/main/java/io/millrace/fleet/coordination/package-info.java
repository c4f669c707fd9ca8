/** Commits, job progress and the ledger, as a state machine that does no I/O. */
@NullMarked
package io.millrace.fleet.coordination;

import org.jspecify.annotations.NullMarked;
