package io.millrace.format;

import org.jspecify.annotations.Nullable;

/**
 * Whole events cut from a file, which can be decoded without the rest of it.
 *
 * @param place where the bytes came from, and what else decoding them needs
 */
public record Chunk(Place place, byte[] bytes) {
  /** What a chunk holds. An event past the size limit travels in parts, to be rejected. */
  public enum Content {
    EVENTS,
    OVERSIZED_EVENT,
    MORE_OF_OVERSIZED_EVENT
  }

  /** A position in a file, counted after decompression. Reading can start again from it. */
  public record Place(long offset, long line, @Nullable Header header, Content content) {
    public static final Place START = new Place(0, 1, null, Content.EVENTS);
  }
}
