package io.millrace.morphline;

import org.jspecify.annotations.Nullable;

/**
 * What became of one input. An input that a reader splits can have some of each.
 *
 * @param emitted records that left the last command
 * @param dropped records that passed, and gave neither a record nor a Solr update
 * @param failed records that were rejected
 */
public record Outcome(long emitted, long dropped, long failed, @Nullable Failure firstFailure) {}
