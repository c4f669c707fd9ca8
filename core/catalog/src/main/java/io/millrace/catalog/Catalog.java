package io.millrace.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.columns.Interval;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that is known of one datasource: the sum of its manifests. It is not thread-safe. */
public final class Catalog {
  private static final int SPECS_KEPT = 20;

  /** Druid may add a suffix to the time in a version. */
  private static final Pattern VERSION_TIME =
      Pattern.compile("^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{3}Z");

  private final String datasource;
  private final Timeline timeline = new Timeline();
  private final Rejects rejects = new Rejects();
  private final OpenSegments open = new OpenSegments();
  private final NavigableMap<Long, Change> changes = new TreeMap<>();
  private final Map<String, Positions> positions = new TreeMap<>();
  private final Deque<SpecVersion> specs = new ArrayDeque<>();
  private List<Rule> rules = List.of();
  private @Nullable Long adoptedAt;
  private Watermark watermark = Watermark.NONE;
  private long number;
  private boolean writesParquet;

  /** No version is higher than this time. */
  private long latest;

  public Catalog(String datasource) {
    this.datasource = datasource;
  }

  /** Whether later versions can be made to sort after this one. */
  public static boolean isTime(String version) {
    return VERSION_TIME.matcher(version).find();
  }

  /**
   * Makes an edit, and returns its commit, or none if it changes nothing. Throws {@link
   * RefusedUpdateException}.
   */
  public Optional<Manifest> commit(CatalogUpdate edit, @Nullable String job, long now) {
    Draft draft = new Draft(this, job, Math.max(now, latest + 1));
    new CatalogUpdater(this, draft, now).make(edit);
    edit.uploads().forEach(draft::noteParquet);
    Optional<Manifest> commit = draft.manifest();
    commit.ifPresent(this::apply);
    return commit;
  }

  /** Takes in the next commit, or a snapshot if it is still empty. */
  public void apply(Manifest commit) {
    number = commit.number();
    commit.segments().stream()
        .sorted(Comparator.comparing(Segment::version))
        .forEach(timeline::add);
    commit.segments().stream()
        .map(Segment::version)
        .max(Comparator.naturalOrder())
        .map(VERSION_TIME::matcher)
        .filter(Matcher::find)
        .ifPresent(time -> latest = Math.max(latest, Interval.millis(time.group())));
    Manifest.Notes notes = commit.notes();
    if (notes == null) {
      return;
    }
    latest = Math.max(latest, notes.time());
    notes.changes().forEach(change -> changes.put(change.number(), change));
    Watermark moved = notes.watermark();
    if (commit.format() == 2 && commit.job() != null && moved != null) {
      // A first pull that was recorded without its watermarks.
      changes.computeIfPresent(
          number,
          (same, change) -> change.pulling(new CommitPrecondition.Pulled(watermark, moved)));
    }
    notes.forgotten().forEach(changes::remove);
    Optional.ofNullable(notes.rejects()).ifPresent(rejects::apply);
    notes.unlisted().forEach(timeline::remove);
    Optional.ofNullable(notes.open()).ifPresent(this::apply);
    notes.positions().forEach(each -> positions.merge(each.topic(), each, Positions::updatedBy));
    notes.specs().forEach(specs::addLast);
    while (specs.size() > SPECS_KEPT) {
      specs.removeFirst();
    }
    rules = requireNonNullElse(notes.rules(), rules);
    watermark = requireNonNullElse(notes.watermark(), watermark);
    writesParquet = requireNonNullElse(notes.parquet(), writesParquet);
    adoptedAt = notes.adoptedAt() != null ? notes.adoptedAt() : adoptedAt;
  }

  private void apply(OpenSegments.Notes notes) {
    notes.gone().stream()
        .flatMap(key -> open.get(key).stream())
        .forEach(segment -> segment.ids().forEach(timeline::release));
    open.apply(notes);
    open.all().forEach(segment -> segment.ids().forEach(timeline::reserve));
  }

  /** One manifest that stands for every commit so far. */
  public Manifest snapshot() {
    return new Manifest(
        Manifest.FORMAT,
        datasource,
        number,
        null,
        timeline.segments(),
        new Manifest.Notes(
            latest,
            changes(),
            List.of(),
            List.of(),
            List.of(),
            positions(),
            specs(),
            rules,
            adoptedAt,
            watermark,
            writesParquet,
            rejects.snapshot(),
            open.snapshot()));
  }

  public String datasource() {
    return datasource;
  }

  /** That of the last commit, or 0. */
  public long number() {
    return number;
  }

  /** When the last commit was made. */
  long time() {
    return latest;
  }

  public Timeline timeline() {
    return timeline;
  }

  public Rejects rejects() {
    return rejects;
  }

  public OpenSegments open() {
    return open;
  }

  /**
   * What Druid must have loaded before a published open segment's ids may go: its files, and the
   * core of each version that is visible over it.
   */
  public List<Segment> awaitedBy(OpenSegment segment) {
    List<String> own = requireNonNull(segment.published()).paths();
    return timeline.spans(segment.key().interval()).stream()
        .flatMap(span -> span.segments().stream())
        .filter(
            each ->
                each.partition() < each.corePartitions()
                    || each.isTombstone()
                    || own.contains(each.file().path()))
        .distinct()
        .toList();
  }

  /** Every visible row. */
  public List<Served> served() {
    return timeline.served(Interval.ETERNITY);
  }

  /** Oldest first. */
  public List<Change> changes() {
    return List.copyOf(changes.values());
  }

  /** The change that a rollback would try to undo. Throws {@link RefusedUpdateException}. */
  public Change toUndo(@Nullable Long change, long now) {
    return Undoing.choose(this, change, now);
  }

  public List<Positions> positions() {
    return List.copyOf(positions.values());
  }

  /**
   * The offsets of a topic's partitions, unless they are those of an earlier topic of that name.
   */
  public Map<Integer, Long> offsets(String topic, @Nullable String topicId) {
    Positions known = positions.get(topic);
    return known != null && known.areOf(topicId) ? known.offsets() : Map.of();
  }

  /** Oldest first. */
  public List<SpecVersion> specs() {
    return List.copyOf(specs);
  }

  /** What the last spec that said so wanted. */
  public boolean writesParquet() {
    return writesParquet;
  }

  public Watermark watermark() {
    return watermark;
  }

  public List<Rule> rules() {
    return rules;
  }

  public @Nullable Long adoptedAt() {
    return adoptedAt;
  }

  /** The files that are listed, or that a rollback could list again. */
  public Set<SegmentFile> referenced() {
    return referencedWith(changes.values());
  }

  /** The files of rejects that are listed, or that a rollback could list again, by their paths. */
  Map<String, RejectFile> referencedRejects() {
    return referencedRejects(rejects.byPath().values(), changes.values());
  }

  static Map<String, RejectFile> referencedRejects(
      Collection<RejectFile> listed, Collection<Change> kept) {
    Map<String, RejectFile> files = new LinkedHashMap<>();
    Stream.concat(
            listed.stream(), kept.stream().flatMap(change -> change.rejects().hidden().stream()))
        .forEach(file -> files.put(file.path(), file));
    return files;
  }

  /** The files of the watermark, and of those that a rollback could restore. */
  Set<String> watermarkFiles() {
    return watermarkFiles(watermark, changes.values());
  }

  static Set<String> watermarkFiles(Watermark current, Collection<Change> kept) {
    return Stream.concat(
            Stream.of(current),
            kept.stream()
                .map(Change::pull)
                .filter(Objects::nonNull)
                .map(CommitPrecondition.Pulled::from))
        .map(Watermark::seen)
        .filter(Objects::nonNull)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  Set<SegmentFile> referencedWith(Collection<Change> kept) {
    return Stream.concat(
            timeline.segments().stream()
                .filter(segment -> !segment.isTombstone())
                .map(Segment::file),
            kept.stream().flatMap(change -> change.hidden().stream()).map(Served::file))
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }
}
