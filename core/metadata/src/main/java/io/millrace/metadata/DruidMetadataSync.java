package io.millrace.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Segment;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.SegmentPayload;
import io.millrace.columns.Interval;
import io.millrace.columns.SegmentIds;
import io.millrace.druid.time.Times;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes Druid's segments table agree with one datasource's catalog.
 *
 * <p>It compares states instead of replaying commits, so one pass catches up after any outage. No
 * segment reaches Druid by another way, so this is where all of them wait for Druid's own tasks.
 */
public final class DruidMetadataSync {
  private final MetadataStore store;
  private final DeepStorage storage;
  private final InstantSource clock;

  /** What each row's payload said, so that it is read once. */
  private final Map<String, Origin> origins = new HashMap<>();

  private enum Writer {
    OWN,
    OWN_TOMBSTONE,
    DRUID
  }

  /**
   * What is kept of a payload.
   *
   * @param core how many partitions its version needs before it hides others
   */
  private record Origin(Writer writer, int partition, int core) {
    static Origin of(SegmentPayload payload) {
      Writer own = payload.isTombstone() ? Writer.OWN_TOMBSTONE : Writer.OWN;
      return new Origin(
          payload.millraceCommit() == null ? Writer.DRUID : own,
          payload.partition(),
          Math.max(1, payload.corePartitions()));
    }
  }

  /**
   * What a pass needs of a catalog.
   *
   * @param adoptedInUse the ids of adopted files that it still refers to
   */
  public record View(
      String datasource,
      long commit,
      List<Segment> segments,
      @Nullable Long adoptedAt,
      Set<String> adoptedInUse) {
    public static View of(Catalog catalog) {
      return new View(
          catalog.datasource(),
          catalog.number(),
          catalog.timeline().segments(),
          catalog.adoptedAt(),
          catalog.adoptedAt() == null
              ? Set.of()
              : catalog.referenced().stream()
                  .filter(SegmentFile::isAdopted)
                  .map(SegmentFile::path)
                  .collect(Collectors.toSet()));
    }
  }

  /**
   * How a pass ended.
   *
   * @param current whether Druid has a row for every listed segment
   * @param complaint null if all is well, or if it only waits for realtime servers
   * @param replaced the intervals, by id, of the replaced segments that Druid still uses
   * @param unused the ids of the listed segments that Druid has marked unused, and will not load
   * @param contested whether Druid's own tasks write to the datasource, or have
   */
  public record Outcome(
      boolean current,
      @Nullable String complaint,
      Map<String, Interval> replaced,
      Set<String> unused,
      boolean contested) {
    public static Outcome behind(String complaint, boolean contested) {
      return new Outcome(false, complaint, Map.of(), Set.of(), contested);
    }
  }

  public DruidMetadataSync(MetadataStore store, DeepStorage storage, InstantSource clock) {
    this.clock = clock;
    this.store = store;
    this.storage = storage;
  }

  /**
   * Makes one pass.
   *
   * @param loaded replaced segments are retired only under the segments of these ids
   * @param withheld while Druid lacks a segment of one of these versions, it is given nothing
   */
  public Outcome sync(View view, Set<String> loaded, Set<String> withheld) throws IOException {
    try {
      return store.inTransaction(tables -> sync(view, loaded, withheld, tables));
    } catch (IOException | RuntimeException e) {
      origins.clear();
      throw e;
    }
  }

  private Outcome sync(View view, Set<String> loaded, Set<String> withheld, DruidTables tables)
      throws SQLException {
    Map<String, DruidTables.Row> rows =
        Maps.uniqueIndex(tables.segments(view.datasource), DruidTables.Row::id);
    learnOrigins(view, rows, tables);
    Map<String, Segment> listed =
        Maps.uniqueIndex(view.segments, segment -> segment.id(view.datasource));
    Optional<DruidTables.Row> foreign =
        rows.values().stream()
            .filter(
                row -> writer(row) == Writer.DRUID && (row.used() || listed.containsKey(row.id())))
            .findFirst();
    if (foreign.isPresent()) {
      return Outcome.behind(
          "stopped publishing, since something else wrote the segment "
              + foreign.get().id()
              + ", whose rows Millrace does not have. Druid goes on serving it. Stop one of the two from writing to this datasource",
          true);
    }

    Optional<String> druids = DruidIngestion.underWay(tables, view.datasource, view.adoptedAt);
    List<Segment> missing =
        Maps.filterKeys(listed, id -> !rows.containsKey(id)).values().stream()
            .filter(segment -> segment.corePartitions() != Segment.CLOSED)
            .toList();
    boolean waits = missing.stream().map(Segment::version).anyMatch(withheld::contains);
    String holdUp = waits || missing.isEmpty() ? null : insert(view, missing, druids, tables);
    List<DruidTables.Row> used = rows.values().stream().filter(DruidTables.Row::used).toList();
    ServedVersions served = versions(used.stream().filter(row -> loaded.contains(row.id())));
    Map<Boolean, List<DruidTables.Row>> unlisted =
        rows.values().stream()
            .filter(row -> !listed.containsKey(row.id()))
            .collect(Collectors.partitioningBy(row -> isSpent(row, view, used, served)));
    tables.delete(requireNonNull(unlisted.get(true)).stream().map(DruidTables.Row::id).toList());
    if (holdUp != null) {
      return Outcome.behind(holdUp, druids.isPresent());
    }
    Map<String, Segment> unused =
        Maps.filterKeys(listed, id -> rows.containsKey(id) && !rows.get(id).used());
    return new Outcome(
        !waits,
        Maps.filterValues(unused, segment -> !segment.isTombstone()).keySet().stream()
            .findFirst()
            .map(
                id ->
                    "Druid has marked "
                        + id
                        + " unused. Mark it used in Druid, or drop it in Millrace")
            .orElse(null),
        requireNonNull(unlisted.get(false)).stream()
            .filter(row -> writer(row) == Writer.OWN || view.adoptedInUse.contains(row.id()))
            .collect(Collectors.toMap(DruidTables.Row::id, DruidTables.Row::interval)),
        Set.copyOf(unused.keySet()),
        druids.isPresent());
  }

  /** Returns why it left some out, if it did. */
  private @Nullable String insert(
      View view, List<Segment> wanted, Optional<String> druids, DruidTables tables)
      throws SQLException {
    if (wanted.stream()
        .anyMatch(
            segment -> segment.id(view.datasource).getBytes(UTF_8).length > SegmentIds.MAX_BYTES)) {
      return "the datasource's name is too long for Druid's segment ids; ingest it under a shorter one";
    }
    List<SegmentPayload> inserts =
        wanted.stream()
            .filter(
                segment ->
                    Math.max(segment.partition(), segment.corePartitions())
                        <= Segment.MAX_PARTITION)
            .map(segment -> SegmentPayload.of(view.datasource, segment, storage, view.commit))
            .toList();
    if (druids.isPresent()) {
      return "new segments wait, since they could hide Druid's own rows: " + druids.get();
    }
    // Druid's clock may have been ahead, and a row must not look older than the adoption.
    tables.insert(inserts, Math.max(clock.millis(), requireNonNullElse(view.adoptedAt, 0L) + 1));
    inserts.forEach(each -> origins.put(requireNonNull(each.identifier()), Origin.of(each)));
    return inserts.size() == wanted.size()
        ? null
        : "segments wait for compaction, since Druid takes at most %,d in one interval"
            .formatted(Segment.MAX_PARTITION);
  }

  /** A row from before the adoption has no origin here. */
  private void learnOrigins(View view, Map<String, DruidTables.Row> rows, DruidTables tables)
      throws SQLException {
    origins.keySet().retainAll(rows.keySet());
    Set<String> unknown =
        rows.values().stream()
            .filter(row -> !origins.containsKey(row.id()))
            .filter(row -> view.adoptedAt == null || Times.instant(row.created()) > view.adoptedAt)
            .map(DruidTables.Row::id)
            .collect(Collectors.toSet());
    tables.payloads(view.datasource, unknown, (id, payload) -> origins.put(id, Origin.of(payload)));
  }

  private @Nullable Writer writer(DruidTables.Row row) {
    Origin origin = origins.get(row.id());
    return origin == null ? null : origin.writer;
  }

  private ServedVersions versions(Stream<DruidTables.Row> loaded) {
    List<ServedVersions.CorePartition> core = new ArrayList<>();
    loaded.forEach(
        row -> {
          Origin origin = origins.get(row.id());
          if (origin != null && origin.partition < origin.core) {
            core.add(new ServedVersions.CorePartition(row, origin.core));
          }
        });
    return new ServedVersions(core);
  }

  /**
   * An unused row goes at once, or Druid's own kill would delete a file that a newer version lists
   * too. So does one that is no longer served, which only an Overlord would mark unused.
   */
  private boolean isSpent(
      DruidTables.Row row, View view, List<DruidTables.Row> used, ServedVersions served) {
    Writer writer = writer(row);
    if (!row.used() || served.overshadow(row)) {
      return writer == null ? view.adoptedInUse.contains(row.id()) : writer != Writer.DRUID;
    }
    return writer == Writer.OWN_TOMBSTONE
        && used.stream()
            .noneMatch(
                lower ->
                    lower.version().compareTo(row.version()) < 0
                        && lower.interval().overlaps(row.interval()));
  }
}
