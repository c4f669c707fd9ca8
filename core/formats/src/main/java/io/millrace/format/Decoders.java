package io.millrace.format;

import static java.util.Objects.requireNonNull;

import io.millrace.chunk.Framing;
import io.millrace.chunk.Header;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.event.Event;
import io.millrace.format.avro.AvroDecoder;
import io.millrace.format.avro.AvroSchemaSource;
import io.millrace.format.avro.AvroValues;
import io.millrace.format.csv.DelimitedDecoder;
import io.millrace.format.csv.HeaderFinder;
import io.millrace.format.csv.LineCutter;
import io.millrace.format.csv.RecordHeaders;
import io.millrace.format.hbase.TableRowDecoder;
import io.millrace.format.json.JsonDecoder;
import io.millrace.format.positional.PositionalDecoder;
import io.millrace.format.protobuf.ProtobufDecoder;
import io.millrace.format.protobuf.ProtobufTypeSource;
import io.millrace.format.regex.RegexDecoder;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.pipeline.Pipeline;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the decoders of one format, and keeps the schemas that they look up. */
public final class Decoders {
  private final Pipeline pipeline;
  private final Format format;
  private final Event event;
  private final @Nullable AvroSchemaSource avroSchemas;
  private final @Nullable ProtobufTypeSource protobufTypes;

  public Decoders(Pipeline pipeline, Format format, Event event) {
    this.pipeline = pipeline;
    this.format = format;
    this.event = event;
    avroSchemas = format instanceof Format.Avro avro ? new AvroSchemaSource(avro.schemas()) : null;
    protobufTypes =
        format instanceof Format.Protobuf protobuf
            ? new ProtobufTypeSource(protobuf.types())
            : null;
  }

  /** The format, unless the framing says that the text is CSV. */
  public static Format formatOf(Format format, @Nullable Framing framing) {
    return framing instanceof Framing.CsvText
        ? new Format.Delimited(",", true, List.of(), true, 0, "\u0001", false)
        : format;
  }

  /** A decoder for one input. With no header given, each range begins with its own, if any. */
  public Decoder open(
      byte[] input, @Nullable Header header, @Nullable Framing framing, Decoder.Listener listener) {
    if (pipeline.format() instanceof Format.Positional) {
      return new PositionalDecoder(pipeline, input, header, framing, event, listener);
    }
    if (framing instanceof Framing.TypedRows rows) {
      return new RowDecoder(rows, input, event, listener);
    }
    MorphlineSpec morphline = pipeline.transforms().morphline();
    if (format instanceof Format.Whole) {
      return listener::offer;
    }
    if (format instanceof Format.TableRows rows) {
      return new TableRowDecoder(rows, morphline != null, input, event, listener);
    }
    if (morphline != null && morphline.takesBytes() && format instanceof Format.Delimited lines) {
      return new LineCutter(headersOf(lines), input, header != null, listener);
    }
    return ofFields(input, header, framing, listener);
  }

  private RecordHeaders headersOf(Format.Delimited lines) {
    boolean ofKeys = !format.equals(pipeline.format().payload());
    return new RecordHeaders(pipeline, lines, ofKeys || HeaderFinder.readsAnyName(pipeline));
  }

  private Decoder ofFields(
      byte[] input, @Nullable Header header, @Nullable Framing framing, Decoder.Listener listener) {
    int depth = pipeline.tuning().limits().depth();
    if (framing instanceof Framing.JsonText) {
      return new JsonDecoder(
          new Format.JsonObjects(Map.of(), format.flatten()), input, depth, event, listener);
    }
    if (formatOf(format, framing) instanceof Format.Delimited delimited) {
      return new DelimitedDecoder(headersOf(delimited), input, header, event, listener);
    }
    if (format instanceof Format.Regex regex) {
      return new RegexDecoder(regex, input, event, listener);
    }
    if (format instanceof Format.Avro avro) {
      return new AvroDecoder(
          requireNonNull(avroSchemas).within(framing),
          input,
          new AvroValues(pipeline, avro, input),
          event,
          listener);
    }
    if (protobufTypes != null) {
      return new ProtobufDecoder(
          protobufTypes, pipeline.time().name(), input, depth, event, listener);
    }
    if (format instanceof Format.JsonObjects json) {
      return new JsonDecoder(json, input, depth, event, listener);
    }
    return (from, to) ->
        listener.onReject(
            from, to, BadEventException.malformed("these bytes are not a row of the spec's input"));
  }
}
