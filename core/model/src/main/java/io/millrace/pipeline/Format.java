package io.millrace.pipeline;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Chunks;
import io.millrace.chunk.Decoders;
import io.millrace.chunk.InputFile;
import io.millrace.event.Event;
import io.millrace.event.Flatten;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.Set;

/**
 * How bytes become events. It holds the settings of one spec and no state, so threads share it.
 *
 * <p>Most formats start from {@code LineFormat}, {@code TextFormat} or {@code BinaryFormat}.
 */
public interface Format {
  /** Cuts a file into chunks of whole events, from a place that an earlier reading gave. */
  Chunks chunks(Pipeline pipeline, InputFile file, Chunk.Place start) throws IOException;

  /** Makes the decoders of one thread, which all fill this event. */
  Decoders decoders(Pipeline pipeline, Event event);

  default Flatten flatten() {
    return Flatten.NONE;
  }

  /** The format of the bytes themselves, if this one only adds to it. */
  default Format payload() {
    return this;
  }

  /** Whether a record's key, headers, time or topic become fields. */
  default boolean readsEnvelope() {
    return false;
  }

  /**
   * Whether it reads a push of this type, {@code application/json} or {@code text/csv}. If not, the
   * push is read as plain JSON or CSV.
   */
  default boolean hasMediaType(String type) {
    return false;
  }

  /** Whether its decoder is also given typed rows, and what was pushed as plain JSON or CSV. */
  default boolean readsAnyFraming() {
    return false;
  }

  /** How many events a push holds, if that is known without decoding it. */
  default OptionalLong countEvents(byte[] body) {
    return OptionalLong.empty();
  }

  /** Whether an event that was rejected may be read again later. */
  default boolean isReplayable() {
    return true;
  }

  /** A format whose values are known by their places in a row, as in Addax. */
  interface Positional extends Format {
    /** Whether a column of a table is left unread. */
    boolean excludes(String column);

    /** The columns that are picked from a text by their names. */
    Set<String> pickedNames();
  }
}
