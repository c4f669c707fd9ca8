package io.millrace.format.positional;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Chunks;
import io.millrace.chunk.Decoders;
import io.millrace.chunk.InputFile;
import io.millrace.event.Event;
import io.millrace.format.TextChunks;
import io.millrace.pipeline.Cast;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Rows whose values are known by their places, as in Addax.
 *
 * @param picks the values of a row of text; with none, each field as it is
 * @param excluded the columns of a table that are not read, in any letter case
 * @param names for the edited values; with none, the source's or the sink's own
 */
public record PositionalFormat(
    Format payload,
    Charset charset,
    @Nullable String nullText,
    Blanks blanks,
    List<Pick> picks,
    List<String> excluded,
    List<RowEdit> edits,
    List<String> names)
    implements Format.Positional {
  /** Whether unquoted values lose the blanks around them, and whether an empty line is a row. */
  public record Blanks(boolean trims, boolean keepsEmptyLines) {
    public static final Blanks USUAL = new Blanks(false, false);
  }

  /** A constant, or else the field under a name, or else the one at an index. */
  public record Pick(int index, @Nullable String name, @Nullable Object constant, Cast cast) {}

  public PositionalFormat edited(List<RowEdit> changes, List<String> newNames) {
    return new PositionalFormat(
        payload, charset, nullText, blanks, picks, excluded, changes, newNames);
  }

  @Override
  public Chunks chunks(Pipeline pipeline, InputFile file, Chunk.Place start) throws IOException {
    return new TextChunks(pipeline, file.text(charset), start);
  }

  @Override
  public Decoders decoders(Pipeline pipeline, Event event) {
    return (input, header, framing, listener) ->
        new PositionalDecoder(pipeline, this, input, header, framing, event, listener);
  }

  @Override
  public boolean readsAnyFraming() {
    return true;
  }

  @Override
  public boolean excludes(String column) {
    return excluded.stream().anyMatch(column::equalsIgnoreCase);
  }

  @Override
  public Set<String> pickedNames() {
    return picks.stream().map(Pick::name).filter(Objects::nonNull).collect(Collectors.toSet());
  }
}
