package io.millrace.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.millrace.chunk.Chunk;
import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Limits;
import io.millrace.pipeline.Pipeline;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class TextChunksTest {
  private static final String SCHEMA = "'dimensionsSpec':{'dimensions':['v']}";
  private static final Pipeline JSON = Ingested.pipeline(Ingested.JSON, SCHEMA);
  private static final Pipeline CSV = Ingested.pipeline(Ingested.CSV, SCHEMA);

  @Property(seed = "1")
  void whereJsonIsCutChangesNothing(
      @ForAll long seed, @ForAll @IntRange(min = 8, max = 200) int size) throws IOException {
    Random random = new Random(seed);
    boolean array = random.nextBoolean();
    List<String> forms =
        Lists.newArrayList(
            "{'ts':%d,'v':'a}{\\''}",
            "{\n  'ts': %d,\n  'x': [\n{'v':1},\n{'v':2}\n],\n  'v': 'b'\n}", "{'ts':'bad %d'}");
    if (!array) {
      forms.add("{'ts':%d,'v':'cut");
    }
    String separator =
        array
            ? List.of(",", ",\n").get(random.nextInt(2))
            : List.of("\n", "\r\n").get(random.nextInt(2));
    String text =
        IntStream.range(0, 30)
            .mapToObj(n -> forms.get(random.nextInt(forms.size())).formatted(n))
            .collect(Collectors.joining(separator, array ? "[" : "", array ? "]" : ""));

    assertSameInAnyChunks(JSON, Ingested.json(text), size, 30);
  }

  @Property(seed = "2")
  void whereCsvIsCutChangesNothing(
      @ForAll long seed, @ForAll @IntRange(min = 8, max = 200) int size) throws IOException {
    Random random = new Random(seed);
    List<String> forms =
        List.of(
            "%d,plain",
            "%d,\"two\nlines\"", "%d,\"say \"\"so\"\"\"", "%d,5\" pipe", "%d,a,surplus");
    String text =
        IntStream.range(0, 30)
            .mapToObj(n -> forms.get(random.nextInt(forms.size())).formatted(n))
            .collect(
                Collectors.joining(
                    List.of("\n", "\r\n", "\r").get(random.nextInt(3)), "ts,v\n", ""));

    assertSameInAnyChunks(CSV, text, size, 30);
  }

  @Property(seed = "3", tries = 200)
  void whereTsvIsCutChangesNothing(
      @ForAll long seed, @ForAll @IntRange(min = 8, max = 200) int size) throws IOException {
    Random random = new Random(seed);
    List<String> forms =
        List.of("%d\tplain", "%d\t\"two\nlines\"", "%d\t\"Big\" gate", "%d\t\"open", "%d\t\"a\"");
    String text =
        IntStream.range(0, 30)
            .mapToObj(n -> forms.get(random.nextInt(forms.size())).formatted(n))
            .collect(Collectors.joining(random.nextBoolean() ? "\n" : "\r\n"));

    assertSameInAnyChunks(
        Ingested.pipeline("{'type':'tsv','columns':['ts','v']}", SCHEMA), text, size, 30);
  }

  @Property(seed = "4", tries = 200)
  void jsonBehindARegistrysPrefixIsReadWhateverItsId(
      @ForAll long seed, @ForAll @IntRange(min = 8, max = 200) int size) throws IOException {
    Random random = new Random(seed);
    String[] records =
        IntStream.range(0, 30)
            .mapToObj(
                n -> "\0\0\0\1" + "\7\n{}\"[".charAt(random.nextInt(6)) + "{\"ts\":" + n + "}")
            .toArray(String[]::new);
    String file = String.join(random.nextBoolean() ? "\n" : "", records);

    assertThat(Ingested.records(JSON, records).rows()).hasSize(30);
    assertThat(Ingested.file(JSON, file).rows()).hasSize(30);
    assertSameInAnyChunks(JSON, file, size, 30);
  }

  @Test
  void anOversizedEventIsRejectedWholeAndItsNeighboursAreStored() {
    String huge = Ingested.json("{'ts':2,'v':'" + "x".repeat(2 * Limits.MAX_EVENT_BYTES) + "'}");

    Ingested result = Ingested.file(JSON, "{\"ts\":1}\n" + huge + "\n{\"ts\":3}\n");

    assertThat(result.rows()).containsExactly("1", "3");
    assertThat(result.read()).isEqualTo(3);
    assertThat(String.join("", result.rejectedBytes()).equals(huge)).isTrue();
  }

  /** Opens the file anew for every chunk, as a connector does after each fail-over. */
  private static void assertSameInAnyChunks(Pipeline pipeline, String text, int size, int events)
      throws IOException {
    List<Chunk> chunks = new ArrayList<>();
    for (Chunk.Place place = Chunk.Place.START; place != null; ) {
      try (TextChunks reader =
          new TextChunks(pipeline, new ByteArrayInputStream(text.getBytes(UTF_8)), place, size)) {
        Chunk chunk = reader.next();
        place = chunk == null ? null : reader.place();
        Optional.ofNullable(chunk).ifPresent(chunks::add);
      }
    }
    Ingested whole = Ingested.file(pipeline, text);
    Ingested cut = Ingested.chunks(pipeline, chunks);

    assertThat(whole.read()).isEqualTo(events);
    assertThat(cut.rows()).isEqualTo(whole.rows());
    assertThat(cut.rejectedBytes()).isEqualTo(whole.rejectedBytes());
    assertThat(origins(cut)).isEqualTo(origins(whole));
  }

  private static List<String> origins(Ingested result) {
    return result.rejects().stream()
        .map(reject -> reject.substring(0, reject.indexOf(' ')))
        .toList();
  }
}
