package io.millrace.preview;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.Doubles;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Header;
import io.millrace.dialect.CompiledSpec;
import io.millrace.event.BadEventException;
import io.millrace.pipeline.Columns;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A spec that would store every field of some sample data, and what its user should check in it.
 */
public record Proposal(ObjectNode spec, List<String> notes) {
  private static final int FILES_FOR_FORMAT = 3;
  private static final int FILES_FOR_FIELDS = 500;
  private static final int COLUMNS_NAMED = 50;

  /** What Druid's console writes for a constant time. */
  private static final String NO_COLUMN = "!!!_no_such_column_!!!";

  /** How far down a header is looked for, under titles and notes. */
  private static final int MAX_TITLE_LINES = 10;

  /** With a leading zero, digits are a code and not a number. */
  private static final Pattern WHOLE = Pattern.compile("-?(0|[1-9]\\d{0,17})");

  private static final Pattern DECIMAL =
      Pattern.compile("-?(0|[1-9]\\d{0,17})?(\\.\\d+)?([eE][-+]?\\d{1,3})?");

  /** With three digits after it, a comma could as well stand between thousands. */
  private static final Pattern COMMA_DECIMAL =
      Pattern.compile("-?(0|[1-9]\\d{0,17}),(\\d{1,2}|\\d{4,})");

  /** What one spec makes of the input. */
  private record Reading(ObjectNode task, Sample sample, Optional<TimeGuess> time) {
    ObjectNode format() {
      return task.withObject("/spec/ioConfig/inputFormat");
    }

    boolean is(String type) {
      return format().path("type").asText().equals(type);
    }

    boolean isText() {
      return format().has("findColumnsFromHeader");
    }

    long cells() {
      return sample.events().stream().mapToLong(Map::size).filter(size -> size > 1).sum();
    }

    /** Only CSV that is found to use semicolons reads those. */
    boolean hasCommaDecimals(Collection<Object> values) {
      Set<String> separators =
          sample.headers().stream().map(Header::separator).collect(Collectors.toSet());
      // Files with another separator have points.
      Pattern others = separators.size() > 1 ? DECIMAL : WHOLE;
      return is("csv")
          && separators.contains(";")
          && values.stream().anyMatch(value -> matches(COMMA_DECIMAL, value))
          && values.stream()
              .allMatch(value -> matches(COMMA_DECIMAL, value) || matches(others, value));
    }
  }

  private record Reader(Path base, TimeChoice choice) {
    Reading read(ObjectNode task, int maxFiles) throws IOException {
      Sample sample = Sample.read(CompiledSpec.read(task.toString(), base).pipeline(), maxFiles);
      return new Reading(task, sample, TimeGuess.of(sample, choice));
    }
  }

  /**
   * Throws {@link BadInputException} if no format reads the input, which is Druid's JSON of one,
   * and {@link TimeChoice.NoTimeException} if its events have no time.
   */
  public static Proposal of(String datasource, ObjectNode inputSource, Path base, TimeChoice choice)
      throws IOException {
    Reader reader = new Reader(base, choice);
    Reading best = bestReading(datasource, inputSource, reader);
    if (best.sample.filesLeft() > 0 || best.sample.headers().size() > 1) {
      // By the time's name, each file's own separator and header are found, as in a job.
      ObjectNode time = best.task.withObject("/spec/dataSchema/timestampSpec");
      best.time.ifPresent(guess -> time.put("column", guess.field()));
      best = reader.read(best.task, FILES_FOR_FIELDS);
    }
    Proposal proposal = describe(skeleton(datasource, inputSource, best.format()), best, choice);
    // What the user chose may be no time at all.
    CompiledSpec.read(proposal.spec.toString(), base);
    return proposal;
  }

  private static Reading bestReading(String datasource, ObjectNode inputSource, Reader reader)
      throws IOException {
    Reading best = null;
    BadInputException failure =
        new BadInputException(
            "it holds no events that can be read as JSON, CSV, TSV, Avro or Parquet");
    for (ObjectNode format : formats()) {
      try {
        Reading reading =
            unquoted(
                reader.read(skeleton(datasource, inputSource, format), FILES_FOR_FORMAT), reader);
        if (best == null || score(reading) > score(best)) {
          best = reading;
        }
      } catch (BadInputException e) {
        failure = format.path("type").asText().equals("json") ? e : failure;
      }
      if (best != null && !best.sample.events().isEmpty() && !best.isText()) {
        break;
      }
    }
    if (best == null || best.sample.events().isEmpty()) {
      throw failure;
    }
    return best;
  }

  /** The same spec, for such events in a Kafka topic. */
  public ObjectNode asSupervisor(String topic) {
    ObjectNode supervisor = spec.deepCopy().put("type", "kafka");
    supervisor
        .withObject("/spec/ioConfig")
        .put("type", "kafka")
        .put("topic", topic)
        .put("useEarliestOffset", true)
        .remove("inputSource");
    return supervisor;
  }

  /** TSV has no quoting. CSV has, and finds another separator once it knows a column's name. */
  private static Reading unquoted(Reading plain, Reader reader) throws IOException {
    Header header = Iterables.getFirst(plain.sample.headers(), null);
    if (!plain.is("tsv") || header == null || header.columns().size() < 2) {
      return plain;
    }
    ObjectNode task = plain.task.deepCopy();
    task.withObject("/spec/ioConfig/inputFormat").put("type", "csv").remove("delimiter");
    task.withObject("/spec/dataSchema/timestampSpec")
        .put("column", plain.time.map(TimeGuess::field).orElse(header.columns().get(0)));
    Reading quoted = reader.read(task, FILES_FOR_FORMAT);
    boolean differs =
        !quoted.sample.events().equals(plain.sample.events())
            || quoted.sample.byField().asMap().values().stream().anyMatch(quoted::hasCommaDecimals);
    boolean noWorse =
        quoted.sample.rejects().size() <= plain.sample.rejects().size()
            || (quoted.time.isPresent() && plain.time.isEmpty());
    return differs && noWorse ? quoted : plain;
  }

  private static long score(Reading reading) {
    return reading.cells() * (reading.time.isPresent() ? 4 : 1)
        + Math.min(1, reading.sample.events().size());
  }

  private static List<ObjectNode> formats() {
    List<ObjectNode> formats =
        Lists.newArrayList(typed("json"), typed("parquet"), typed("avro_ocf"));
    for (int skipped = 0; skipped <= MAX_TITLE_LINES; skipped++) {
      for (ObjectNode format :
          List.of(
              typed("csv"),
              typed("tsv"),
              typed("tsv").put("delimiter", ";"),
              typed("tsv").put("delimiter", "|"))) {
        format.put("findColumnsFromHeader", true);
        formats.add(skipped == 0 ? format : format.put("skipHeaderRows", skipped));
      }
    }
    return formats;
  }

  private static ObjectNode skeleton(String datasource, ObjectNode inputSource, ObjectNode format) {
    ObjectNode task = typed("index_parallel");
    ObjectNode spec = task.putObject("spec");
    spec.putObject("dataSchema").put("dataSource", datasource).putObject("timestampSpec");
    spec.putObject("ioConfig")
        .put("type", "index_parallel")
        .<ObjectNode>set("inputSource", inputSource)
        .set("inputFormat", format);
    return task;
  }

  private static Proposal describe(ObjectNode task, Reading reading, TimeChoice choice) {
    List<String> notes = new ArrayList<>();
    ObjectNode schema = task.withObject("/spec/dataSchema");
    ObjectNode time = schema.withObjectProperty("timestampSpec");
    String constant = choice.constant();
    TimeGuess guess = constant == null ? reading.time.orElse(null) : null;
    if (constant != null) {
      time.put("column", NO_COLUMN).put("missingValue", constant);
    } else if (guess == null) {
      throw new TimeChoice.NoTimeException(whyNoTime(reading.sample, choice));
    } else {
      time.put("column", guess.field()).put("format", guess.format());
      if (guess.rival() != null) {
        notes.add(
            "the times in \"%s\" could be %s or %s; check timestampSpec.format"
                .formatted(guess.field(), guess.format(), guess.rival()));
      }
    }
    if (reading.sample.filesLeft() > 0) {
      notes.add(
          "%,d files were not sampled, and may have other fields"
              .formatted(reading.sample.filesLeft()));
    }
    ArrayNode dimensions = schema.putObject("dimensionsSpec").putArray("dimensions");
    reading
        .sample
        .byField()
        .asMap()
        .forEach(
            (name, values) -> {
              Optional<String> objection = Columns.objectionToName(name);
              if (!name.equals(time.path("column").asText()) && objection.isEmpty()) {
                String type =
                    reading.hasCommaDecimals(values) ? "double" : typeOf(values, reading.isText());
                dimensions.add(
                    type.equals("string")
                        ? dimensions.textNode(name)
                        : typed(type).put("name", name));
              } else if (!name.equals(time.path("column").asText())) {
                notes.add(objection.orElseThrow() + ", so it is left out");
              }
            });
    boolean spansMonths =
        guess != null
            && guess.times().getMax() - guess.times().getMin() > Duration.ofDays(60).toMillis();
    schema
        .putObject("granularitySpec")
        .put("segmentGranularity", spansMonths ? "month" : "day")
        .put("queryGranularity", "none")
        .put("rollup", false);
    return new Proposal(task, notes);
  }

  private static String whyNoTime(Sample sample, TimeChoice choice) {
    Set<String> columns = sample.byField().keySet();
    String column = choice.column();
    if (column != null && columns.contains(column)) {
      return "\"%s\" has values such as \"%s\", which are no times in %s"
          .formatted(
              column,
              BadEventException.excerpt(sample.byField().get(column).get(0)),
              choice.format() == null ? "any usual format" : "the format " + choice.format());
    }
    return (column == null
            ? "no column looks like a time"
            : "there is no column \"" + column + "\"")
        + "; the columns are "
        + String.join(", ", Iterables.limit(columns, COLUMNS_NAMED))
        + (columns.size() > COLUMNS_NAMED ? " and more" : "");
  }

  private static String typeOf(Collection<Object> values, boolean isText) {
    if (values.stream().anyMatch(value -> value instanceof Map || value instanceof List)) {
      return "auto";
    }
    if (values.stream()
        .allMatch(value -> value instanceof Long || (isText && matches(WHOLE, value)))) {
      return "long";
    }
    return values.stream()
            .allMatch(value -> value instanceof Number || (isText && isDecimal(value.toString())))
        ? "double"
        : "string";
  }

  private static boolean matches(Pattern pattern, Object value) {
    return pattern.matcher(value.toString()).matches();
  }

  private static boolean isDecimal(String text) {
    return DECIMAL.matcher(text).matches() && Doubles.tryParse(text) != null;
  }

  private static ObjectNode typed(String type) {
    return JsonNodeFactory.instance.objectNode().put("type", type);
  }
}
