package io.millrace.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.millrace.chunk.StartOverException;
import io.millrace.files.LocalFiles;
import io.millrace.ingest.Ingested;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.read.Splits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** A file that is read in pieces must give what it gives whole. */
class FileInputTest {
  private static final String COLUMNS = "'dimensionsSpec':{'dimensions':['note']}";
  private static final String SMALL_SPLITS =
      "'splitHintSpec':{'type':'maxSize','maxSplitSize':'150KiB'}";

  enum Shape {
    CSV("ts,note\n", "%d,\"%s, with a comma\"\n"),
    CSV_UNDER_A_TITLE("Gauges\r\n\r\nts;note\r\n", "%d;%s\r\n"),
    JSON_LINES("", "{\"ts\":%d,\"note\":\"%s}\"}\n"),
    PRETTY_JSON("", "{\n \"inner\": [\n{},\n{}],\n \"ts\": %d,\n \"note\": \"%s\"\n}\n");

    private final String top;
    private final String event;

    Shape(String top, String event) {
      this.top = top;
      this.event = event;
    }
  }

  @Property(seed = "1", tries = 12)
  void piecesHoldEveryEventOnce(@ForAll Shape shape, @ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Path file = write(shape.top, n -> shape.event.formatted(n, "é".repeat(random.nextInt(150))));
    Pipeline pipeline =
        LocalFiles.insteadOf(
            Ingested.pipeline(
                shape.top.isEmpty() ? Ingested.JSON : Ingested.CSV, COLUMNS, SMALL_SPLITS),
            List.of(file));

    assertThat(new Splits(pipeline, ConnectorContext.LOCAL).list(SplitList.Purpose.JOB).splits())
        .hasSizeGreaterThan(2);
    assertThat(Stored.of(pipeline).rows())
        .hasSize(5_000)
        .isEqualTo(Stored.of(pipeline, ConnectorContext.LOCAL, SplitList.Purpose.GLANCE).rows());
  }

  @Test
  void aCutInsideQuotesIsNoticedAndTheNextAttemptDoesNotCut() throws IOException {
    Path file = write("ts,note\n", n -> n + ",\"" + "a line\n".repeat(30) + "\"\n");
    Pipeline pipeline =
        LocalFiles.insteadOf(Ingested.pipeline(Ingested.CSV, COLUMNS, SMALL_SPLITS), List.of(file));

    assertThatThrownBy(() -> Stored.of(pipeline)).isInstanceOf(StartOverException.class);
    assertThat(Stored.of(pipeline, ConnectorContext.LOCAL, SplitList.Purpose.JOB_UNDIVIDED).rows())
        .hasSize(5_000);
  }

  @Test
  void aRejectInALaterPieceIsFoundByItsByteAndLine() throws IOException {
    Path file = write("ts,note\n", n -> (n == 4_000 ? "never" : n) + "," + "x".repeat(150) + "\n");

    List<String> rejects =
        Stored.of(Ingested.pipeline(Ingested.CSV, COLUMNS, SMALL_SPLITS), file).rejects();

    Matcher origin =
        Pattern.compile("!from byte (\\d+):(\\d+)").matcher(Iterables.getOnlyElement(rejects));
    assertThat(origin.find()).isTrue();
    assertThat(
            Files.readString(file)
                .substring(Integer.parseInt(origin.group(1)))
                .lines()
                .toList()
                .get(Integer.parseInt(origin.group(2)) - 1))
        .startsWith("never,");
  }

  private static Path write(String top, IntFunction<String> event) throws IOException {
    return Files.writeString(
        Files.createTempFile(Path.of("target"), "pieces", ".txt"),
        top + IntStream.range(0, 5_000).mapToObj(event).collect(Collectors.joining()));
  }
}
