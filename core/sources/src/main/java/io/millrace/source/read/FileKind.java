package io.millrace.source.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Optional;

/** The files that are not text, and that tell so by their first bytes. */
enum FileKind {
  PARQUET("PAR1\u0015", "a Parquet file; use the inputFormat parquet"),
  AVRO("Obj\u0001", "an Avro container file; use the inputFormat avro_ocf"),
  SEQUENCE("SEQ\u0006", "a Hadoop SequenceFile; write it out with `hadoop fs -text`"),
  OLD_SPREADSHEET("\u00D0\u00CF\u0011\u00E0", "a spreadsheet's own file; save the sheet as CSV");

  final String advice;
  private final String magic;

  FileKind(String magic, String advice) {
    this.magic = magic;
    this.advice = advice;
  }

  static Optional<FileKind> of(InputStream content) throws IOException {
    String head = new String(Unpacking.peek(content, Long.BYTES), ISO_8859_1);
    return Arrays.stream(values()).filter(kind -> head.startsWith(kind.magic)).findFirst();
  }
}
