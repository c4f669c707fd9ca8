package io.millrace.realtime.hold;

import io.millrace.catalog.Catalog;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.OpenSegments;
import io.millrace.catalog.Positions;
import io.millrace.fleet.protocol.LiveOrigin;
import java.util.List;
import java.util.Optional;

/**
 * What a replica needs of a catalog.
 *
 * @param readAt when the reading of it began
 */
public record CatalogView(long commit, List<Positions> positions, OpenSegments open, long readAt) {
  public static CatalogView of(Catalog catalog, long readAt) {
    return new CatalogView(catalog.number(), catalog.positions(), catalog.open().copy(), readAt);
  }

  /** Whether no query that goes by this commit needs a block. */
  boolean isHistory(LiveOrigin block, Optional<OpenSegment.Key> segment) {
    // After a rewind, a block may come before the commit that moves the positions back.
    return block.readAt() < readAt
        && segment.map(open::isGone).orElse(true)
        && block.isPublished(positions);
  }
}
