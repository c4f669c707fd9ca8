package io.millrace.event;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads events into an {@link Event}. One is made for each batch of input, and is not shared. */
public interface Decoder {
  /** Hears of each event. The range is its bytes in the input. */
  interface Listener {
    /** The event's fields are filled. Throws {@link BadEventException} to reject it. */
    void onEvent(int from, int to);

    void onReject(int from, int to, BadEventException reason);

    /** A change that is not an event's fields, such as a delete. */
    default void onRow(int from, int to, Row row) {}

    /** Events that a morphline has dropped. */
    default void onDropped(long events) {}

    /**
     * Says that what follows is only part of its range, and what a reject of it should keep. Null
     * ends that.
     */
    default void setPart(@Nullable Supplier<byte[]> description) {}

    /** What the current record has beside its value, if that was read. */
    default @Nullable Envelope envelope() {
      return null;
    }

    /** Where the event at a position of the input came from. */
    default String origin(int position) {
      return "";
    }

    /** Passes on an event that was read to its end, or rejects it. */
    default void offer(int from, int to) {
      try {
        onEvent(from, to);
      } catch (BadEventException e) {
        onReject(from, to, e);
      }
    }
  }

  /** Reads all the events in a range of the input: a Kafka record, or a chunk of a file. */
  void decode(int from, int to);
}
