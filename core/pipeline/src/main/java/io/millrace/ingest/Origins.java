package io.millrace.ingest;

import io.millrace.format.Chunk;
import io.millrace.format.Lines;

/** Names where in its source a byte of the input came from. */
public interface Origins {
  String of(int position);

  /** Origins such as {@code events.csv:17}. */
  static Origins inFile(String file, Chunk chunk) {
    return new Origins() {
      private long line = chunk.place().line();
      private int counted;

      @Override
      public String of(int position) {
        line +=
            Lines.count(chunk.bytes(), counted, position)
                - Lines.count(chunk.bytes(), position, counted);
        counted = position;
        return file + ":" + line;
      }
    };
  }
}
