package io.millrace.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import io.millrace.chunk.Header;
import io.millrace.chunk.Provenance;
import io.millrace.format.Lines;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/** Finds the header at the top of CSV or TSV, and spells its names as the spec does. */
public final class HeaderFinder {
  /** How far down a header is looked for, under titles and notes. */
  private static final int LINES_SEARCHED = 30;

  private static final ImmutableList<String> USUAL_SEPARATORS =
      ImmutableList.of(",", ";", "\t", "|");

  private static final ImmutableList<String> CSV_SEPARATORS = ImmutableList.of(",", ";");

  private HeaderFinder() {}

  public static Header atTop(
      Pipeline pipeline, DelimitedFormat format, byte[] bytes, int from, int to) {
    return find(pipeline, format, bytes, from, to).header();
  }

  /** The header that a rejected row had, for a spec that may have changed since. */
  public static @Nullable Header again(Pipeline pipeline, Provenance row) {
    Header known = row.header();
    DelimitedFormat format = DelimitedFormat.of(pipeline, row.framing()).orElse(null);
    if (known == null || format == null) {
      return null;
    }
    if (!format.hasHeader()) {
      return format.listedHeader();
    }
    Set<String> wanted = wanted(pipeline);
    List<String> names = respell(known.columns(), wanted);
    // What stood in the header's place may have been a row.
    return RecordHeaders.canName(names, wanted, readsAnyName(pipeline))
        ? new Header(known.separator(), names, known.spaced(), known.quoted())
        : null;
  }

  /**
   * Reads the top of an input.
   *
   * <p>The header is the first line that names the time column, or for a sink any listed one, under
   * any of the usual separators. If none does, it is the first line that the spec does not skip.
   */
  public static Header.Found find(
      Pipeline pipeline, DelimitedFormat format, byte[] bytes, int from, int to) {
    int start = Lines.skipByteOrderMark(bytes, from, to);
    for (int i = 0; i < format.skipLines(); i++) {
      start = Lines.after(bytes, Lines.end(bytes, start, to), to);
    }
    if (!format.hasHeader()) {
      return new Header.Found(format.listedHeader(), start, start);
    }
    Header.Found first = null;
    for (int i = 0; i < LINES_SEARCHED && start < to; i++) {
      int lineEnd = Lines.end(bytes, start, to);
      if (Lines.skipBlank(bytes, start, lineEnd) < lineEnd) {
        Header.Found best = bestSplit(pipeline, format, bytes, start, to);
        Set<String> signs =
            pipeline
                .time()
                .filter(time -> !(pipeline.format() instanceof Format.Positional))
                .map(time -> Set.of(time.name()))
                .orElseGet(() -> wanted(pipeline));
        if (best.header().columns().stream().anyMatch(signs::contains)) {
          return best;
        }
        first = requireNonNullElse(first, best);
      }
      start = Lines.after(bytes, lineEnd, to);
    }
    return requireNonNullElse(
        first, new Header.Found(new Header(format.separator(), List.of(), false), start, start));
  }

  /** Splits a line by the separator that yields the most wanted names; the spec's wins a tie. */
  private static Header.Found bestSplit(
      Pipeline pipeline, DelimitedFormat format, byte[] bytes, int start, int to) {
    Set<String> wanted = wanted(pipeline);
    return Stream.concat(Stream.of(format.separator()), USUAL_SEPARATORS.stream())
        .distinct()
        .map(
            separator -> {
              int end = new DelimitedBoundaries(separator, true).recordEnd(bytes, start, to);
              end = end == DelimitedBoundaries.UNCLOSED ? Lines.end(bytes, start, to) : end;
              String line = new String(bytes, start, end - start, UTF_8);
              List<String> names = split(line, separator);
              boolean spaced =
                  names.size() > 1
                      && names.stream()
                          .skip(1)
                          .allMatch(name -> name.startsWith(" ") && !wanted.contains(name));
              // Druid finds no time in such a file, so its way with quotes need not be kept.
              boolean quoted =
                  pipeline
                          .time()
                          .filter(time -> Strings.CI.contains(line, '"' + time.name() + '"'))
                          .isPresent()
                      || (!separator.equals(format.separator())
                          && CSV_SEPARATORS.contains(separator));
              return new Header.Found(
                  new Header(separator, respell(names, wanted), spaced, quoted),
                  start,
                  Lines.after(bytes, end, to));
            })
        .max(
            Comparator.comparingLong(
                found -> found.header().columns().stream().filter(wanted::contains).count()))
        .orElseThrow();
  }

  /** Whether columns that the spec does not name are read too. */
  static boolean readsAnyName(Pipeline pipeline) {
    return pipeline.columns().discovery() != null || pipeline.transforms().morphline() != null;
  }

  private static Set<String> wanted(Pipeline pipeline) {
    return pipeline.format() instanceof Format.Positional row
        ? row.pickedNames()
        : pipeline.inputFields();
  }

  static List<String> split(String line, String separator) {
    try {
      return CsvReader.builder().fieldSeparator(separator).ofSingleCsvRecord(line).getFields();
    } catch (CsvParseException e) {
      return List.of(line);
    }
  }

  /** Gives a name the spec's spelling if only letter case or spaces around it tell them apart. */
  private static List<String> respell(List<String> names, Set<String> wanted) {
    Map<String, String> absent = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Sets.difference(wanted, Set.copyOf(names)).forEach(name -> absent.put(name, name));
    List<String> spelt = new ArrayList<>();
    for (String name : names) {
      String bare = StringUtils.unwrap(name.strip(), '"');
      if (name.isEmpty()) {
        spelt.add("column_" + (spelt.size() + 1));
      } else {
        spelt.add(wanted.contains(name) ? name : absent.getOrDefault(bare, bare));
      }
    }
    return spelt;
  }
}
