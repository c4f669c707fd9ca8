package io.millrace.pipeline;

import com.fasterxml.jackson.core.JsonParser.Feature;
import com.google.protobuf.Descriptors;
import io.millrace.chunk.Header;
import io.millrace.event.BadEventException;
import io.millrace.event.Field;
import io.millrace.event.Flatten;
import io.millrace.morphline.hbase.HBaseColumn;
import java.net.URI;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** How bytes become fields. */
public sealed interface Format {
  default Flatten flatten() {
    return Flatten.NONE;
  }

  /** The format of the bytes themselves. */
  default Format payload() {
    return this;
  }

  /** JSON objects. The features relax or tighten Jackson's parser. */
  record JsonObjects(Map<Feature, Boolean> features, Flatten flatten) implements Format {}

  /**
   * CSV or TSV.
   *
   * @param quoted whether double quotes protect separators and line breaks, as in CSV
   * @param columns the names to use when there is no header
   * @param listSeparator splits a field into a multi-value
   * @param parseNumbers whether text that is a number is read as one
   */
  record Delimited(
      String separator,
      boolean quoted,
      List<String> columns,
      boolean hasHeader,
      int skipLines,
      String listSeparator,
      boolean parseNumbers)
      implements Format {
    public boolean hasQuoting(Header header) {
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

    public Delimited separatedBy(String other) {
      return new Delimited(
          other, quoted, columns, hasHeader, skipLines, listSeparator, parseNumbers);
    }
  }

  /** Lines that match a pattern, whose groups are the columns. */
  record Regex(Pattern pattern, List<String> columns, String listSeparator) implements Format {}

  /**
   * Avro records.
   *
   * @param unionsByType whether paths see a union's value under the name of its type
   */
  record Avro(AvroSchemas schemas, boolean binaryAsString, boolean unionsByType, Flatten flatten)
      implements Format {}

  /** Where the schema of an Avro record is found. */
  sealed interface AvroSchemas {
    /** Every record has this one. */
    record Single(Schema schema) implements AvroSchemas {}

    /** A record starts with the byte 1 and one of these ids. */
    record Listed(Map<Integer, Schema> byId) implements AvroSchemas {}

    /** A record starts with the byte 0 and an id of the registry. */
    record Registered(SchemaRegistryConfig registry) implements AvroSchemas {}

    /** A container file has its own, and is read through {@code reader} if there is one. */
    record InFile(@Nullable Schema reader) implements AvroSchemas {}
  }

  /** Protobuf messages. */
  record Protobuf(ProtobufTypes types, Flatten flatten) implements Format {}

  /** Where the type of a Protobuf message is found. With no name, it is a descriptor's first. */
  sealed interface ProtobufTypes {
    /** A descriptor that the spec holds. */
    record Inline(Descriptors.Descriptor type) implements ProtobufTypes {}

    /** A descriptor in a file, or behind an HTTP address. */
    record Located(URI descriptor, @Nullable String name) implements ProtobufTypes {}

    /** A message starts with Confluent's framing. */
    record Registered(SchemaRegistryConfig registry) implements ProtobufTypes {}
  }

  /** Parquet files. */
  record Parquet(boolean binaryAsString, Flatten flatten) implements Format {}

  /** Each file or message is one event, which only a morphline can read. */
  record Whole() implements Format {}

  /**
   * The rows of an HBase table.
   *
   * @param keyField gets the key of the row or, {@code perCell}, of the cell
   */
  record TableRows(
      String keyField,
      boolean hexKeys,
      boolean perCell,
      @Nullable String rowField,
      @Nullable String familyField,
      @Nullable String tableField,
      List<CellField> fields)
      implements Format {}

  /**
   * A field that takes the cells of a column. One whose name ends in {@code *} gets the rest of
   * each qualifier added.
   */
  record CellField(String name, HBaseColumn column, boolean ofQualifier, String type) {}

  /**
   * Rows whose values are known by their places, as in Addax.
   *
   * @param picks the values of a row of text; with none, each field as it is
   * @param excluded the columns of a table that are not read, in any letter case
   * @param names for the edited values; with none, the source's or the sink's own
   */
  record Positional(
      Format payload,
      Charset charset,
      @Nullable String nullText,
      Blanks blanks,
      List<Pick> picks,
      List<String> excluded,
      List<RowEdit> edits,
      List<String> names)
      implements Format {
    public Positional edited(List<RowEdit> changes, List<String> newNames) {
      return new Positional(payload, charset, nullText, blanks, picks, excluded, changes, newNames);
    }
  }

  /** Whether unquoted values lose the blanks around them, and whether an empty line is a row. */
  record Blanks(boolean trims, boolean keepsEmptyLines) {
    public static final Blanks USUAL = new Blanks(false, false);
  }

  /** A constant, or else the field under a name, or else the one at an index. */
  record Pick(int index, @Nullable String name, @Nullable Object constant, Cast cast) {}

  /** The source has typed rows of its own, as a database has. */
  record Rows(Flatten flatten) implements Format {}

  /**
   * A Kafka record's value, with its key, headers, time and topic as further fields.
   *
   * @param headerEncoding without one, headers are not read
   */
  record Kafka(
      Format payload,
      @Nullable Format key,
      @Nullable Charset headerEncoding,
      String headerPrefix,
      String keyName,
      String timeName,
      String topicName)
      implements Format {
    @Override
    public Flatten flatten() {
      return payload.flatten();
    }
  }
}
