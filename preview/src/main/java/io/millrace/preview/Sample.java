package io.millrace.preview;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Header;
import io.millrace.chunk.Records;
import io.millrace.chunk.Split;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.event.Event;
import io.millrace.ingest.FramedDecoders;
import io.millrace.pipeline.Limits;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.ConnectorContext;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import io.millrace.source.read.Splits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The fields of an input's first events, before any spec has had its say.
 *
 * @param headers one for each file, if the input is CSV or TSV
 * @param filesLeft how many of the input's files were not looked at
 */
public record Sample(
    List<Map<String, Object>> events, List<String> rejects, List<Header> headers, int filesLeft) {
  private static final int EVENTS = 2_000;
  private static final int MIN_EVENTS_OF_FILE = 100;

  /** Hears of each event that decodes, as a range of its chunk. */
  interface Visitor {
    void visit(int from, int to, Supplier<Map<String, Object>> fields);
  }

  /**
   * Reads one chunk of each file, or of some that are spread evenly over them. Throws {@link
   * BadInputException} if the format cannot read the input at all.
   */
  public static Sample read(Pipeline pipeline, int maxFiles) throws IOException {
    List<Map<String, Object>> events = new ArrayList<>();
    List<String> rejects = new ArrayList<>();
    List<Header> headers = new ArrayList<>();
    try (Splits splits = new Splits(pipeline, ConnectorContext.LOCAL)) {
      List<Split> files =
          splits.list(SplitList.Purpose.GLANCE).splits().stream()
              .filter(file -> file.bytes() != 0)
              .toList();
      int count = Math.min(maxFiles, files.size());
      for (long i = 0; i < count; i++) {
        Split file = files.get((int) (i * (files.size() - 1) / Math.max(1, count - 1)));
        int limit = events.size() + Math.max(MIN_EVENTS_OF_FILE, EVENTS / count);
        try (SplitReader reader = splits.open(file, Chunk.Place.START)) {
          Chunk chunk = reader.next();
          if (chunk != null && chunk.place().content() == Chunk.Content.EVENTS) {
            Optional.ofNullable(chunk.place().header()).ifPresent(headers::add);
            decode(
                pipeline,
                chunk,
                (from, to, fields) -> {
                  if (events.size() < limit) {
                    events.add(fields.get());
                  }
                },
                rejects::add);
          }
        }
      }
      return new Sample(events, rejects, headers, files.size() - count);
    }
  }

  static void decode(Pipeline pipeline, Chunk chunk, Visitor events, Consumer<String> rejects) {
    Event event =
        new Event(List.of(), name -> true, pipeline.format().flatten(), Limits.DEFAULT.columns());
    Decoder.Listener listener =
        new Decoder.Listener() {
          @Override
          public void onEvent(int from, int to) {
            events.visit(from, to, () -> fields(event));
          }

          @Override
          public void onReject(int from, int to, BadEventException reason) {
            rejects.accept(reason.reason());
          }
        };
    Decoder decoder =
        new FramedDecoders(pipeline, event)
            .open(chunk.bytes(), chunk.place().header(), chunk.place().framing(), listener);
    if (chunk.place().framing() == null) {
      decoder.decode(0, chunk.bytes().length);
    } else {
      Records.forEach(chunk.bytes(), decoder::decode);
    }
  }

  private static Map<String, Object> fields(Event event) {
    event.finish();
    Map<String, Object> fields = new LinkedHashMap<>();
    event
        .discovered()
        .forEach(
            field ->
                Optional.ofNullable(field.value())
                    .ifPresent(value -> fields.put(field.name(), value)));
    return fields;
  }

  /** Each field's values, in the order in which the fields first occur. */
  ListMultimap<String, Object> byField() {
    ListMultimap<String, Object> values =
        MultimapBuilder.linkedHashKeys().arrayListValues().build();
    events.forEach(event -> event.forEach(values::put));
    return values;
  }
}
