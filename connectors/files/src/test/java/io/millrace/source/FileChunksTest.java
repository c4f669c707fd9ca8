package io.millrace.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Bytes;
import io.millrace.chunk.BadInputException;
import io.millrace.ingest.EmptyColumn;
import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Pipeline;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileChunksTest {
  private static final Pipeline CSV = Ingested.pipeline(Ingested.CSV, "'metricsSpec':[]");
  private static final byte[] TEXT = "ts,v\n1,é\n2,b\n".getBytes(UTF_8);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"gz", "bzip2", "xz", "zstd", "snappy-framed", "lz4-framed"})
  void aCompressedFileIsKnownByItsContent(String compression) throws IOException {
    byte[] bytes = compressed(compression, TEXT);

    assertThat(read(CSV, bytes).lines()).containsExactly("{__time=1, v=é}", "{__time=2, v=b}");
    assertThatThrownBy(() -> read(CSV, Arrays.copyOf(bytes, bytes.length * 2 / 3)))
        .isInstanceOf(IOException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gz", "bzip2", "xz", "zstd"})
  void streamsThatFollowOneAnotherAreAllRead(String compression) throws IOException {
    byte[] bytes =
        Bytes.concat(
            compressed(compression, TEXT), compressed(compression, "3,c\n".getBytes(UTF_8)));

    assertThat(read(CSV, bytes).rows()).hasSize(3);
  }

  @Test
  void everyFileOfAZipIsReadUnderItsOwnHeader() throws IOException {
    byte[] zip =
        zip(
            ImmutableMap.of(
                "a.csv",
                TEXT,
                "__MACOSX/._a.csv",
                new byte[9],
                "in/b.csv.gz",
                compressed("gz", "v;ts\nc;3\nd;never\n".getBytes(UTF_8))));

    Stored stored = read(CSV, zip);

    assertThat(stored.lines())
        .containsExactly("{__time=1, v=é}", "{__time=2, v=b}", "{__time=3, v=c}");
    assertThat(stored.rejects()).singleElement().asString().startsWith("input!in/b.csv.gz:3 ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "UTF-16BE"})
  void markedUnicodeTextIsRead(String charset) throws IOException {
    assertThat(
            read(CSV, ("\uFEFF" + new String(TEXT, UTF_8)).getBytes(Charset.forName(charset)))
                .lines())
        .isEqualTo(read(CSV, TEXT).lines());
  }

  @Test
  void aSpreadsheetsOwnFileIsNamed() {
    assertThatThrownBy(() -> read(CSV, zip(Map.of("[Content_Types].xml", TEXT))))
        .hasMessageContaining("save the sheet as CSV");
  }

  @Test
  void aBombIsRefused() throws IOException {
    Pipeline limited =
        Ingested.pipeline(
            Ingested.CSV, "'metricsSpec':[]", "'limits':{'decompressedBytes':100000}");
    byte[] bomb = compressed("zstd", "\n".repeat(5_000_000).getBytes(UTF_8));

    assertThatThrownBy(() -> read(limited, bomb))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("decompressedBytes");
    assertThat(read(CSV, bomb).rows()).isEmpty();
  }

  @Test
  void aColumnThatNeverHadAValueIsReportedWithTheFieldThatWasMeant() throws IOException {
    Pipeline misspelt =
        Ingested.pipeline(
            Ingested.JSON,
            "'dimensionsSpec':{'dimensions':['site','station_no']},'metricsSpec':[{'type':'longSum','name':'n','fieldName':'m'}]");

    Stored stored =
        read(
            misspelt,
            Ingested.json("{'ts':1,'statn_no':4}\n{'ts':2,'site':'weir'}").getBytes(UTF_8));

    assertThat(stored.findings().unvalued())
        .containsExactly(new EmptyColumn("station_no", "statn_no"), new EmptyColumn("n", null));
  }

  private Stored read(Pipeline pipeline, byte[] bytes) throws IOException {
    return Stored.of(pipeline, Files.write(folder.resolve("input"), bytes));
  }

  private static byte[] compressed(String compression, byte[] plain) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        new CompressorStreamFactory().createCompressorOutputStream(compression, bytes)) {
      out.write(plain);
    }
    return bytes.toByteArray();
  }

  private static byte[] zip(Map<String, byte[]> files) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream out = new ZipOutputStream(bytes)) {
      for (Map.Entry<String, byte[]> file : files.entrySet()) {
        out.putNextEntry(new ZipEntry(file.getKey()));
        out.write(file.getValue());
      }
    }
    return bytes.toByteArray();
  }
}
