package io.millrace.format.csv;

import static java.util.Objects.requireNonNull;

import io.millrace.chunk.Decoders;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Header;
import io.millrace.event.BadEventException;
import io.millrace.event.Event;
import io.millrace.event.Field;
import io.millrace.format.Separators;
import io.millrace.format.TextFormat;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.spec.FormatType;
import io.millrace.spec.SpecNode;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * CSV or TSV.
 *
 * @param quoted whether double quotes protect separators and line breaks, as in CSV
 * @param columns the names to use when there is no header
 * @param listSeparator splits a field into a multi-value
 * @param parseNumbers whether text that is a number is read as one
 */
public record DelimitedFormat(
    String separator,
    boolean quoted,
    List<String> columns,
    boolean hasHeader,
    int skipLines,
    String listSeparator,
    boolean parseNumbers)
    implements TextFormat.WithHeader {
  /** How {@code text/csv} is read where the spec has another format. */
  public static final DelimitedFormat PUSHED =
      new DelimitedFormat(",", true, List.of(), true, 0, Separators.USUAL_FOR_LISTS, false);

  /** Reads the format {@code csv}. */
  public static final class Csv implements FormatType {
    @Override
    public String type() {
      return "csv";
    }

    @Override
    public Format read(SpecNode spec) {
      return DelimitedFormat.read(spec, ",", true);
    }
  }

  /** Reads the format {@code tsv}. */
  public static final class Tsv implements FormatType {
    @Override
    public String type() {
      return "tsv";
    }

    @Override
    public Format read(SpecNode spec) {
      return DelimitedFormat.read(
          spec, Separators.read(spec.get("delimiter"), "\t"), spec.get("quotedFields").flag(false));
    }
  }

  /** The CSV or TSV that a pipeline reads records of this framing as, if it does. */
  public static Optional<DelimitedFormat> of(Pipeline pipeline, @Nullable Framing framing) {
    if (framing instanceof Framing.CsvText) {
      return Optional.of(PUSHED);
    }
    return pipeline.format().payload() instanceof DelimitedFormat own
        ? Optional.of(own)
        : Optional.empty();
  }

  @Override
  public Decoders decoders(Pipeline pipeline, Event event) {
    boolean ofKeys = !equals(pipeline.format().payload());
    RecordHeaders headers =
        new RecordHeaders(pipeline, this, ofKeys || HeaderFinder.readsAnyName(pipeline));
    return pipeline.transforms().takesBytes()
        ? (input, header, framing, listener) ->
            new LineCutter(headers, false, input, header != null, listener)
        : (input, header, framing, listener) ->
            new DelimitedDecoder(headers, input, header, event, listener);
  }

  @Override
  public Header.Found findHeader(Pipeline pipeline, byte[] top) {
    return HeaderFinder.find(pipeline, this, top, 0, top.length);
  }

  @Override
  public int lastBoundary(Pipeline pipeline, @Nullable Header header, byte[] bytes, int to) {
    return DelimitedBoundaries.of(pipeline, this, requireNonNull(header))
        .lastBoundary(bytes, 0, to);
  }

  @Override
  public boolean hasMediaType(String type) {
    return type.equals("text/csv");
  }

  /** What stands in for the header of a text that has none. */
  Header listedHeader() {
    return new Header(separator, columns, false);
  }

  boolean hasQuoting(Header header) {
    return quoted || header.quoted();
  }

  /** Whether the numbers under a header may have decimal commas. */
  public boolean hasCommaDecimals(Header header) {
    return header.separator().equals(";") && !separator.equals(";");
  }

  /** Takes the space that follows a separator from the text of a field. */
  public void dropSpace(Field field, Header header) {
    String text = field.text();
    if (text.startsWith(" \"") && hasQuoting(header)) {
      throw BadEventException.malformed(
          "a space stands before the opening quote of \"" + field.name() + "\"");
    }
    if (text.startsWith(" ")) {
      field.set(text.length() == 1 ? null : text.substring(1));
    }
  }

  public DelimitedFormat separatedBy(String other) {
    return new DelimitedFormat(
        other, quoted, columns, hasHeader, skipLines, listSeparator, parseNumbers);
  }

  private static Format read(SpecNode spec, String separator, boolean quoted) {
    boolean hasHeader =
        spec.get("findColumnsFromHeader").flag(spec.get("hasHeaderRow").flag(false));
    List<String> columns = (hasHeader ? spec.get("columns") : spec.require("columns")).texts();
    if (!hasHeader && columns.isEmpty()) {
      throw spec.get("columns").refusal("list the columns, or set findColumnsFromHeader");
    }
    if (new HashSet<>(columns).size() < columns.size()) {
      throw spec.get("columns").refusal("a name is listed twice");
    }
    String listSeparator = Separators.ofLists(spec);
    if (listSeparator.equals(separator)) {
      throw spec.get("listDelimiter").refusal("must differ from the separator of fields");
    }
    return new DelimitedFormat(
        separator,
        quoted,
        columns,
        hasHeader,
        (int) spec.get("skipHeaderRows").number(0, 0, 10_000),
        listSeparator,
        spec.get("tryParseNumbers").flag(false));
  }
}
