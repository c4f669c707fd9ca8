package io.millrace.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import io.millrace.columns.Interval;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A commit that is being put together. What it lists goes into the timeline at once. */
final class Draft {
  final List<Change> amended = new ArrayList<>();
  final List<Long> forgotten = new ArrayList<>();
  final List<Interval> unlisted = new ArrayList<>();
  final List<String> deleted = new ArrayList<>();
  final List<Positions> positions = new ArrayList<>();
  final List<SpecVersion> specs = new ArrayList<>();
  final List<Segment> adopted = new ArrayList<>();
  final Listing listing;
  final OpenDraft open;
  final RejectsDraft rejects;
  final @Nullable String job;
  final long time;
  @Nullable List<Rule> rules;
  @Nullable Long adoptedAt;
  @Nullable Watermark watermark;

  private @Nullable Boolean parquet;
  private CommitPrecondition.@Nullable Pulled pull;
  private final Catalog catalog;
  private final List<Change.Part> parts = new ArrayList<>();
  private final List<RejectFile> hiddenRejects = new ArrayList<>();
  private final List<String> writtenRejects = new ArrayList<>();
  private Change.Kind kind = Change.Kind.PULL;

  /** The time is the version of what it lists anew. */
  Draft(Catalog catalog, @Nullable String job, long time) {
    this.catalog = catalog;
    this.job = job;
    this.time = time;
    open = new OpenDraft(catalog.open());
    listing = new Listing(catalog.timeline(), open, Interval.iso(time));
    rejects = new RejectsDraft(catalog.rejects());
  }

  /** In a region, hides the rows that are chosen, adds others, and keeps the rest. */
  void swap(Change.Kind cause, Interval region, Predicate<Served> chosen, List<Served> added) {
    Map<Boolean, List<Served>> served =
        catalog.timeline().served(region).stream().collect(Collectors.partitioningBy(chosen));
    List<Served> hidden = requireNonNull(served.get(true));
    if (hidden.isEmpty() && added.isEmpty()) {
      return;
    }
    Map<String, String> ids = new TreeMap<>();
    if (cause == Change.Kind.DROP) {
      catalog.timeline().spans(region).stream()
          .flatMap(span -> span.segments().stream())
          .forEach(segment -> ids.put(segment.file().path(), segment.id(catalog.datasource())));
      ids.keySet().retainAll(hidden.stream().map(Served::path).collect(Collectors.toSet()));
    }
    kind = cause;
    parts.add(new Change.Part(region, hidden, added.stream().map(Served::path).toList(), ids));
    listing.relist(
        region,
        Stream.concat(added.stream(), requireNonNull(served.get(false)).stream()).toList(),
        cause == Change.Kind.ROLLBACK
            ? added.stream().map(each -> each.file().interval()).toList()
            : List.of());
  }

  /** Appends files in a way that can be undone. */
  void add(Change.Kind cause, List<SegmentFile> files) {
    kind = cause;
    Multimaps.index(files, SegmentFile::interval).asMap().forEach(this::add);
  }

  private void add(Interval region, Collection<SegmentFile> files) {
    files.forEach(listing::append);
    parts.add(
        new Change.Part(
            region, List.of(), files.stream().map(SegmentFile::path).toList(), Map.of()));
  }

  /** Notes that some files of rejects have taken the place of others, so that it can be undone. */
  void swapRejects(Change.Kind cause, Collection<RejectFile> hidden, Iterable<RejectFile> written) {
    kind = cause;
    hiddenRejects.addAll(hidden);
    Streams.stream(written)
        .filter(file -> !file.inputs().isEmpty())
        .forEach(file -> writtenRejects.add(file.path()));
  }

  /** Moves the watermark, in a way that is undone with the rows. */
  void pull(CommitPrecondition.Pulled move) {
    pull = move;
    watermark = move.to();
  }

  void noteParquet(SegmentFile upload) {
    SegmentFile.Copy copy =
        upload.layout() == null ? SegmentFile.Copy.NONE : upload.layout().parquet();
    if (copy == SegmentFile.Copy.ASKED || copy == SegmentFile.Copy.DECLINED) {
      parquet = copy.exists();
    }
  }

  /** The catalog's changes as they will be after this commit. */
  Collection<Change> changesAfter() {
    Map<Long, Change> changes = new TreeMap<>();
    Stream.concat(catalog.changes().stream(), changes().stream())
        .forEach(change -> changes.put(change.number(), change));
    forgotten.forEach(changes::remove);
    return changes.values();
  }

  Optional<Manifest> manifest() {
    List<Segment> segments = Stream.concat(adopted.stream(), listing.listed().stream()).toList();
    if (watermark != null || !forgotten.isEmpty()) {
      deleted.addAll(
          Sets.difference(
              catalog.watermarkFiles(),
              Catalog.watermarkFiles(
                  requireNonNullElse(watermark, catalog.watermark()), changesAfter())));
    }
    Rejects.Notes rejectNotes = rejects.notes();
    if (rejectNotes != null || !forgotten.isEmpty() || !amended.isEmpty()) {
      deleted.addAll(
          Sets.difference(
              catalog.referencedRejects().keySet(),
              Catalog.referencedRejects(rejects.after(), changesAfter()).keySet()));
    }
    OpenSegments.Notes openNotes = open.notes(catalog.number() + 1);
    if (Stream.of(rules, rejectNotes, openNotes, adoptedAt, watermark).allMatch(Objects::isNull)
        && Stream.of(segments, amended, forgotten, unlisted, deleted, positions, specs)
            .allMatch(List::isEmpty)) {
      return Optional.empty();
    }
    return Optional.of(
        new Manifest(
            Manifest.FORMAT,
            catalog.datasource(),
            catalog.number() + 1,
            job,
            segments,
            new Manifest.Notes(
                time,
                changes(),
                forgotten,
                unlisted,
                deleted,
                positions,
                specs,
                rules,
                adoptedAt,
                watermark,
                parquet,
                rejectNotes,
                openNotes)));
  }

  private List<Change> changes() {
    List<Change> changes = new ArrayList<>(amended);
    Change.RejectSwap swap = new Change.RejectSwap(hiddenRejects, writtenRejects);
    if (!parts.isEmpty() || pull != null || !swap.equals(Change.RejectSwap.NONE)) {
      changes.add(new Change(catalog.number() + 1, time, kind, job, parts, false, pull, swap));
    }
    return changes;
  }
}
