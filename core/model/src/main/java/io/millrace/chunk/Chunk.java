package io.millrace.chunk;

import org.jspecify.annotations.Nullable;

/**
 * Whole events cut from an input, which can be decoded without the rest of it.
 *
 * @param place where the bytes came from, and what else decoding them needs
 */
public record Chunk(Place place, byte[] bytes) {
  /** The size that chunks are cut to. */
  public static final int TARGET_BYTES = 1 << 20;

  /** What a chunk holds. An event past the size limit travels in parts, to be rejected. */
  public enum Content {
    EVENTS,
    OVERSIZED_EVENT,
    MORE_OF_OVERSIZED_EVENT
  }

  /** How many chunks lie before a place, and a hash of them all. */
  public record Trail(long chunks, long hash) {}

  /** One of the files in an archive, counted from 0, or the range of a file that was split. */
  public record Member(int index, String name) {}

  /**
   * A position in an input. Reading can start again from it.
   *
   * @param offset in text, the bytes before it after decompression; otherwise the records
   * @param line counted from 1; in what is not text, the number of the record
   * @param framing null for text
   * @param cursor set if the input has a way of its own to go on, such as a key
   * @param trail set if the input can only be read again from its start
   */
  public record Place(
      long offset,
      long line,
      @Nullable Header header,
      Content content,
      @Nullable Framing framing,
      @Nullable Member member,
      @Nullable Trail trail,
      @Nullable String cursor) {
    public static final Place START = new Place(0, 1, null, Content.EVENTS, null, null, null, null);

    public Place after(long distance, long lines) {
      return new Place(
          offset + distance, line + lines, header, content, framing, member, trail, cursor);
    }

    public Place with(Content other) {
      return new Place(offset, line, header, other, framing, member, trail, cursor);
    }

    public Place with(Header other) {
      return new Place(offset, line, other, content, framing, member, trail, cursor);
    }

    public Place with(Framing other) {
      return new Place(offset, line, header, content, other, member, trail, cursor);
    }

    public Place with(Member other) {
      return new Place(offset, line, header, content, framing, other, trail, cursor);
    }

    public Place with(Trail other) {
      return new Place(offset, line, header, content, framing, member, other, cursor);
    }

    public Place at(@Nullable String key) {
      return new Place(offset, line, header, content, framing, member, trail, key);
    }
  }
}
