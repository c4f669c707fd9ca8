package io.millrace.format;

import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import org.jspecify.annotations.Nullable;

/** Reads events into an {@link Event}. One is made for each batch of input, and is not shared. */
public interface Decoder {
  /** Hears of each event. The range is its bytes in the input. */
  interface Listener {
    /** The event's fields are filled. Throws {@link BadEventException} to reject it. */
    void onEvent();

    void onReject(int from, int to, BadEventException reason);
  }

  /** Reads all the events in a range of the input: a Kafka record, or a chunk of a file. */
  void decode(int from, int to);

  /** A decoder for one input. With no header given, each range begins with its own, if any. */
  static Decoder of(
      Pipeline pipeline, byte[] input, @Nullable Header header, Event event, Listener listener) {
    if (pipeline.format() instanceof Format.Delimited delimited) {
      return new DelimitedDecoder(pipeline, delimited, input, header, event, listener);
    }
    return new JsonDecoder((Format.JsonObjects) pipeline.format(), input, event, listener);
  }
}
