package io.millrace.parser;

import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.OffsetRange;

/**
 * Where a stream's records came from, and how their rows go on.
 *
 * @param open whether the epoch's segments are open
 * @param shards among how many partitions the roll-up is shared
 */
record Poll(OffsetRange consumed, Deadline deadline, boolean open, int shards) {}
