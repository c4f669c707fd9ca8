package io.millrace.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TypedFilesTest {
  private static final String PARQUET = "{'type':'parquet'}";
  private static final String TYPED =
      "'dimensionsSpec':{'useSchemaDiscovery':true,'dimensions':['price']}";
  private static final int MANY = 60_000;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"uncompressed", "snappy", "gzip", "zstd", "lz4_raw"})
  void everyParquetTypeKeepsItsValue(String codec) throws Exception {
    Path file =
        parquet(
            codec,
            """
        SELECT TIMESTAMP_NS '1970-01-01 00:00:01.5' ts, 12.30::DECIMAL(6,2) price, 'é' site, DATE '1970-01-02' AS day, 4294967295::UINTEGER big,
          [1, NULL, 3] levels, {'name': 'north', 'pos': [{'x': 1.5::DOUBLE}]} gate, MAP {'k': 7} labels, 'hi'::BLOB raw, true AS open,
          '00000000-0000-0000-0000-000000000001'::UUID id, NULL::INT absent""");

    assertThat(Stored.of(Ingested.pipeline(PARQUET, TYPED), file).lines())
        .containsExactly(
            "{__time=1500, big=4294967295, day=86400000, gate={name=north, pos=[{x=1.5}]}, id=00000000-0000-0000-0000-000000000001, "
                + "labels={k=7}, levels=[1, null, 3], open=1, price=12.30, raw=aGk=, site=é}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"TIMESTAMP_MS", "TIMESTAMP", "TIMESTAMP_NS"})
  void aParquetTimeOfAnyUnitIsMilliseconds(String type) throws Exception {
    Path file =
        parquet(
            "snappy",
            "SELECT 1 ts, %s '1970-01-01 00:00:01.5' sent, [sent] seen, TIME '00:01:00' clock"
                .formatted(type));

    assertThat(Stored.of(Ingested.pipeline(PARQUET, TYPED), file).lines())
        .containsExactly("{__time=1, clock=60000, seen=[1500], sent=1500}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "nano"})
  void aFlattenedParquetTimeIsRightWhetherOrNotTheSpecNamesItsUnit(String format) throws Exception {
    Pipeline pipeline =
        Ingested.pipeline(
            "{'type':'parquet','flattenSpec':{'fields':[{'type':'path','name':'ts','expr':'$.meta.t'}]}}",
            "'timestampSpec':{'column':'ts','format':'%s'}".formatted(format));
    Path file = parquet("snappy", "SELECT {'t': TIMESTAMP_NS '2024-03-04 10:00:00'} meta");

    assertThat(Stored.of(pipeline, file).lines()).containsExactly("{__time=1709546400000}");
  }

  @Test
  void anUnsignedParquetIntegerKeepsItsDigits() throws Exception {
    Path file = parquet("snappy", "SELECT 1 ts, 18446744073709551557::UBIGINT id, [id] ids");

    assertThat(Stored.of(Ingested.pipeline(PARQUET, TYPED), file).lines())
        .containsExactly("{__time=1, id=18446744073709551557, ids=[18446744073709551557]}");
  }

  @Test
  void aParquetFileResumesAtAnyRow() throws Exception {
    Path file =
        parquet(
            "snappy",
            "SELECT i ts, md5(i::TEXT) site, {'n': i} gate, 1 unused FROM range("
                + MANY
                + ") t(i)");
    Pipeline pipeline =
        Ingested.pipeline(
            "{'type':'parquet','flattenSpec':{'fields':[{'type':'path','name':'n','expr':'$.gate.n'}]}}",
            "'dimensionsSpec':{'dimensions':['site',{'type':'long','name':'n'}]}");

    assertThat(Lists.transform(Stored.of(pipeline, file).rows(), row -> row.get("n")))
        .isEqualTo(LongStream.range(0, MANY).boxed().toList());
  }

  @Test
  void theWrongKindOfFileIsNamed() throws Exception {
    Path file = parquet("snappy", "SELECT 1 ts");
    Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(Files.readAllBytes(file), 60));

    assertThatThrownBy(() -> Stored.of(Ingested.pipeline(Ingested.JSON, TYPED), file))
        .hasMessageContaining("use the inputFormat parquet");
    assertThatThrownBy(() -> Stored.of(Ingested.pipeline(PARQUET, TYPED), cut))
        .hasMessageContaining("not a whole Parquet file");
    assertThatThrownBy(() -> Stored.of(Ingested.pipeline("{'type':'avro_ocf'}", TYPED), file))
        .hasMessageContaining("not an Avro container");
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard"})
  void anAvroContainerResumesAtAnyRecord(String codec) throws IOException {
    Stored stored = Stored.of(Ingested.pipeline("{'type':'avro_ocf'}", TYPED), avro(codec, MANY));

    assertThat(Lists.transform(stored.rows(), row -> row.get("__time")))
        .isEqualTo(LongStream.range(0, MANY).boxed().toList());
  }

  @Test
  void aContainerThatIsCutShortFails() throws IOException {
    byte[] whole = Files.readAllBytes(avro("null", 5_000));
    Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(whole, whole.length - 100));

    assertThatThrownBy(() -> Stored.of(Ingested.pipeline("{'type':'avro_ocf'}", TYPED), cut))
        .hasMessageContaining("cut short");
  }

  @Test
  void aReaderSchemaAddsItsDefaults() throws IOException {
    String reader =
        "{'type':'record','name':'R','fields':[{'name':'ts','type':'long'},{'name':'price','type':'string','default':'free'}]}";

    assertThat(
            Stored.of(
                    Ingested.pipeline("{'type':'avro_ocf','schema':" + reader + "}", TYPED),
                    avro("null", 1))
                .lines())
        .containsExactly("{__time=0, price=free}");
  }

  private Path parquet(String codec, String query) throws SQLException {
    Path file = folder.resolve("input.parquet");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute(
          "COPY (%s) TO '%s' (COMPRESSION %s, ROW_GROUP_SIZE 10000)".formatted(query, file, codec));
    }
    return file;
  }

  private Path avro(String codec, int count) throws IOException {
    var schema =
        SchemaBuilder.record("R").fields().requiredLong("ts").requiredString("site").endRecord();
    Path file = folder.resolve("input.avro");
    try (DataFileWriter<Object> out =
        new DataFileWriter<>(new GenericDatumWriter<>())
            .setCodec(CodecFactory.fromString(codec))
            .create(schema, file.toFile())) {
      for (long ts = 0; ts < count; ts++) {
        out.append(
            new GenericRecordBuilder(schema)
                .set("ts", ts)
                .set("site", "a site with a long name, number " + ts)
                .build());
      }
    }
    return file;
  }
}
