package io.millrace.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Chunks;
import io.millrace.chunk.Header;
import io.millrace.chunk.InputFile;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A format of text. Its files are cut between two events, and a large one is read in pieces side by
 * side. By default, any line break is such a place.
 */
public interface TextFormat extends Format {
  /** A text whose events can be read only under the header at its top. */
  interface WithHeader extends TextFormat {
    Header.Found findHeader(Pipeline pipeline, byte[] top);
  }

  @Override
  default Chunks chunks(Pipeline pipeline, InputFile file, Chunk.Place start) throws IOException {
    return new TextChunks(pipeline, file.text(UTF_8), start);
  }

  /** The last place before {@code to} at which an event surely ends, or 0. One starts at 0. */
  default int lastBoundary(Pipeline pipeline, @Nullable Header header, byte[] bytes, int to) {
    return Lines.lastStart(bytes, 0, to);
  }

  /**
   * The same, at the start of a line, for bytes from anywhere in a file. Only a format with a
   * header may guess, since only its pieces are checked. A file in which this is always 0 is read
   * whole.
   */
  default int likelyBoundary(byte[] bytes, int to) {
    return Lines.lastStart(bytes, 0, to);
  }
}
