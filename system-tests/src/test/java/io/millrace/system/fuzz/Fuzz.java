package io.millrace.system.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.columns.Block;
import io.millrace.columns.EncodedBlock;
import io.millrace.dialect.CompiledSpec;
import io.millrace.files.LocalFiles;
import io.millrace.ingest.Ingested;
import io.millrace.ingest.Ingester;
import io.millrace.kudu.WhereFuzz;
import io.millrace.morphline.Morphline;
import io.millrace.pipeline.Pipeline;
import io.millrace.plugin.Plugins;
import io.millrace.source.ConnectorContext;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import io.millrace.source.read.Splits;
import io.millrace.spec.SpecException;
import io.millrace.system.fixtures.Checkout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;

/**
 * What {@code make fuzz} gives Jazzer. Each target may refuse its input in its own way, but must
 * not fail in any other, and must account for every event.
 */
public final class Fuzz {
  private static final String COLUMNS =
      "'dimensionsSpec':{'dimensions':['s',{'type':'long','name':'n'},{'type':'json','name':'o'}],'useSchemaDiscovery':true},"
          + "'metricsSpec':[{'type':'doubleSum','name':'x','fieldName':'x'}]";
  private static final String JSON =
      "{\"ts\":\"2025-06-01T08:00:00.5Z\",\"s\":[\"a\",null],\"n\":\"-7\",\"x\":1e3,\"o\":{\"k\":[true]}}\n{\"ts\":5}";
  private static final String CSV =
      "A title\nts,s,n,x\r\n2025-06-01 08:00:00,\"a,\"\"\nb\",7,\"1,250.5\"\n5,é,,\n";

  private static Target target;

  /** Some valid input to start from, and what to do with any. */
  private record Target(byte[] seed, IOConsumer<byte[]> run) {}

  private Fuzz() {}

  /** The arguments are the target's name, and the folder of its corpus. */
  public static void fuzzerInitialize(String[] arguments) throws IOException, SQLException {
    target = target(arguments[0], Path.of(arguments[1] + ".input"));
    Files.write(Path.of(arguments[1], "seed"), target.seed);
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    target.run.accept(input);
  }

  private static Target target(String name, Path scratch) throws IOException, SQLException {
    return switch (name) {
      case "json" -> file(Ingested.pipeline(Ingested.JSON, COLUMNS), JSON);
      case "csv" -> file(Ingested.pipeline(Ingested.CSV, COLUMNS), CSV);
      case "avro", "protobuf" ->
          records(
              CompiledSpec.read(text("bench/peer/specs/" + name + ".json"), Path.of(""))
                  .pipeline());
      case "spec" -> spec(text("examples/gauges-batch.json"));
      case "addax" -> spec(text("examples/addax/gauges.json").replace("${site}", "weir"));
      case "block" -> new Target(block(), Fuzz::decodeBlock);
      case "morphline" -> ofText(MorphlineFuzz.CONFIG, MorphlineFuzz::compile);
      case "readers" -> readers();
      case "where" -> ofText(WhereFuzz.SEED, WhereFuzz::read);
      case "parquet" -> parquet(scratch);
      default -> throw new IllegalArgumentException("no target is named " + name);
    };
  }

  private static Target file(Pipeline pipeline, String seed) {
    return new Target(seed.getBytes(UTF_8), input -> balance(Ingested.file(pipeline, input)));
  }

  private static Target records(Pipeline pipeline) {
    return new Target(
        new byte[12],
        input -> balance(Ingested.records(pipeline, List.of(input, input), List.of())));
  }

  private static void balance(Ingested result) {
    long kept = result.read() - result.filtered() - result.rejects().size();
    assertThat((long) result.rows().size()).isBetween(Math.min(1, kept), kept);
  }

  private static Target ofText(String seed, IOConsumer<String> run) {
    return new Target(seed.getBytes(UTF_8), input -> run.accept(new String(input, UTF_8)));
  }

  private static Target spec(String seed) {
    return ofText(
        seed,
        input -> {
          try {
            assertThat(CompiledSpec.readAll(input, Path.of(""), Plugins.BUILT_IN)).isNotEmpty();
          } catch (SpecException refusal) {
            assertThat(refusal).message().isNotBlank();
          }
        });
  }

  private static Target readers() {
    List<Morphline> readers = MorphlineFuzz.readers();
    return new Target(
        CSV.getBytes(UTF_8),
        input -> {
          for (Morphline reader : readers) {
            MorphlineFuzz.read(reader, input);
          }
        });
  }

  private static Target parquet(Path file) throws IOException, SQLException {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute(
          """
          COPY (SELECT TIMESTAMP '2025-06-01' ts, ['a', NULL] s, 7::UINTEGER n, 1.5::DECIMAL(20,2) x,
            {'k': MAP {'d': DATE '2025-06-01'}} o) TO '%s' (FORMAT parquet, COMPRESSION uncompressed)"""
              .formatted(file));
    }
    Pipeline pipeline =
        LocalFiles.insteadOf(
            Ingested.pipeline("{'type':'parquet'}", COLUMNS), List.of(file.toAbsolutePath()));
    return new Target(
        Files.readAllBytes(file),
        input -> {
          Files.write(file, input);
          List<Chunk> chunks = new ArrayList<>();
          try (Splits splits = new Splits(pipeline, ConnectorContext.LOCAL);
              SplitReader reader =
                  splits.open(
                      splits.list(SplitList.Purpose.JOB).splits().get(0), Chunk.Place.START)) {
            // A small file can hold any number of rows, so two chunks are enough.
            for (Chunk chunk = reader.next();
                chunk != null && chunks.size() < 2;
                chunk = reader.next()) {
              chunks.add(chunk);
            }
          } catch (BadInputException | IOException refusal) {
            assertThat(Throwables.getRootCause(refusal)).isNotInstanceOf(OutOfMemoryError.class);
          }
          balance(Ingested.chunks(pipeline, chunks));
        });
  }

  private static byte[] block() {
    List<byte[]> blocks = new ArrayList<>();
    new Ingester(Ingested.pipeline(Ingested.JSON, COLUMNS))
        .ingest(
            "seed",
            0,
            new Chunk(Chunk.Place.START, JSON.getBytes(UTF_8)),
            (interval, rows) -> blocks.add(EncodedBlock.encode(rows)));
    return blocks.get(0);
  }

  /** A stage sets aside a block that throws, but could not outlive one that takes its heap. */
  private static void decodeBlock(byte[] input) {
    try {
      Block.of(EncodedBlock.wrap(ByteBuffer.wrap(input)));
    } catch (RuntimeException refusal) {
      assertThat(Throwables.getRootCause(refusal)).isNotInstanceOf(OutOfMemoryError.class);
    }
  }

  private static String text(String file) throws IOException {
    return Files.readString(Checkout.ROOT.resolve(file));
  }
}
