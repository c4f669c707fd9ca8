package io.millrace.fleet.protocol;

import io.millrace.catalog.Positions;
import java.util.List;

/**
 * A move of a stream's offsets that has begun, with all that another process needs to finish it.
 * The stream is stopped meanwhile, and any other order ends the move.
 *
 * @param resume whether the stream ran before
 * @param claim tells one attempt from the next
 * @param claimedUntil when the attempt counts as dead, in epoch milliseconds
 */
public record OffsetMove(List<Positions> to, boolean resume, String claim, long claimedUntil)
    implements StreamSpec.State {}
