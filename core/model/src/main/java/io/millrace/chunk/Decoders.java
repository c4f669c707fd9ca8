package io.millrace.chunk;

import io.millrace.event.Decoder;
import org.jspecify.annotations.Nullable;

/** Opens a decoder for each batch. It may keep what outlasts a batch, such as schemas. */
public interface Decoders {
  /** With no header given, each range of the input begins with its own, if any. */
  Decoder open(
      byte[] input, @Nullable Header header, @Nullable Framing framing, Decoder.Listener listener);
}
