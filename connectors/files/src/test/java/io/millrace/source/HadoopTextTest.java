package io.millrace.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.lzo.LzoHadoopStreams;
import io.airlift.compress.lzo.LzopHadoopStreams;
import io.millrace.ingest.Ingested;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.zip.DeflaterOutputStream;
import org.apache.hadoop.io.compress.BlockCompressorStream;
import org.apache.hadoop.io.compress.snappy.SnappyCompressor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HadoopTextTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"snappy", "deflate", "lz4", "lzo", "lzop"})
  void mergedPartsAreAllRead(String codec) throws IOException {
    Stored stored = read(Bytes.concat(part(codec, 0, 0), part(codec, 0, 3), part(codec, 3, 2_000)));

    assertThat(Lists.transform(stored.rows(), row -> row.get("__time")))
        .isEqualTo(LongStream.range(0, 2_000).boxed().toList());
    assertThat(stored.rejects()).isEmpty();
    assertThat(read(part(codec, 0, 0)).rejects()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"snappy", "deflate", "lz4", "lzo", "lzop"})
  void aFileThatIsCutShortFails(String codec) throws IOException {
    byte[] whole = part(codec, 0, 2_000);

    assertThatThrownBy(() -> read(Arrays.copyOf(whole, whole.length - 20)))
        .isInstanceOf(IOException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"x^2,ts\n4,1\n", "x\u0001y,ts\n4,1\n"})
  void textThatStartsAsZlibDoesStaysText(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("input"), text);

    assertThat(Stored.of(Ingested.pipeline(Ingested.CSV, "'metricsSpec':[]"), file).rows())
        .hasSize(1);
  }

  @Test
  void aSequenceFileIsNamed() {
    assertThatThrownBy(() -> read("SEQ\u0006\u0019org.apache".getBytes(UTF_8)))
        .hasMessageContaining("Hadoop SequenceFile");
  }

  private Stored read(byte[] bytes) throws IOException {
    return Stored.of(
        Ingested.pipeline(Ingested.JSON, "'metricsSpec':[]"),
        Files.write(folder.resolve("input"), bytes));
  }

  /** The buffers are small, so that a part has many blocks, or a block many chunks. */
  private static byte[] part(String codec, long from, long to) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        switch (codec) {
          case "snappy" -> new BlockCompressorStream(bytes, new SnappyCompressor(4096), 4096, 800);
          case "lz4" -> new Lz4HadoopStreams(4096).createOutputStream(bytes);
          case "lzo" -> new LzoHadoopStreams(4096).createOutputStream(bytes);
          case "lzop" -> new LzopHadoopStreams(4096).createOutputStream(bytes);
          default -> new DeflaterOutputStream(bytes);
        }) {
      out.write(
          LongStream.range(from, to)
              .mapToObj(time -> "{\"ts\":" + time + "}\n")
              .collect(Collectors.joining())
              .getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
