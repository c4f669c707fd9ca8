package io.millrace.control;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Change;
import io.millrace.catalog.Compaction;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.ParquetFiles;
import io.millrace.catalog.Positions;
import io.millrace.catalog.Rule;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Served;
import io.millrace.catalog.SpecVersion;
import io.millrace.catalog.Verification;
import io.millrace.columns.Interval;
import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.admin.Submitters;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.spec.Redaction;
import io.millrace.spec.SpecException;
import io.millrace.storage.DeepStorage;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.ClientErrorException;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Millrace can do with a catalog that Druid cannot. Each change is a task, which the reply
 * names.
 */
@Path("/millrace/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class CatalogApi {
  private final Catalogs catalogs;
  private final DeepStorage storage;
  private final Datasources datasources;
  private final Specs specs;
  private final Submitters submitters;
  private final Tasks tasks;

  /** Counting part of a file takes fetching it. */
  private final Cache<Served, Long> partsCounted =
      CacheBuilder.newBuilder().maximumSize(10_000).build();

  /**
   * A datasource's catalog in brief.
   *
   * @param rows null if some are in adopted segments, which are not counted
   * @param mergesAhead the intervals that background compaction has yet to settle
   * @param open the segments that realtime servers give to Druid, oldest first
   * @param changes those that can be rolled back, newest first
   */
  public record Overview(
      String datasource,
      long commit,
      int segments,
      @Nullable Long rows,
      long bytes,
      int mergesAhead,
      List<Rule> rules,
      List<Positions> positions,
      List<Open> open,
      List<Undoable> changes) {}

  /**
   * A stream's segment that Druid's Historicals do not serve yet.
   *
   * @param published whether it has its file, and only waits to be handed off
   * @param ids Druid's identifiers; it gets another with each version that is listed over it
   */
  public record Open(Interval interval, String since, boolean published, List<String> ids) {
    static Open of(String datasource, OpenSegment segment) {
      return new Open(
          segment.key().interval(),
          Interval.iso(segment.key().epoch()),
          segment.isPublished(),
          segment.ids().stream()
              .map(id -> id.with(SegmentFile.none(id.interval())).id(datasource))
              .toList());
    }
  }

  /** A change that can be rolled back. */
  public record Undoable(
      long change,
      String time,
      String kind,
      @Nullable String task,
      Interval interval,
      long segmentsHidden,
      long segmentsWritten) {
    static Undoable of(String datasource, Change change) {
      return new Undoable(
          change.number(),
          Interval.iso(change.time()),
          new PipelineId(datasource, change.job()).isReplay()
              ? PipelineId.Kind.REPLAY.type()
              : Ascii.toLowerCase(change.kind().name()),
          change.job(),
          change.extent(),
          Served.joined(change.hidden()).size(),
          change.filesWritten());
    }
  }

  /** A datasource that was found in deep storage, and what became of its stream. */
  public record Rebuilt(String datasource, String task, int segments, String stream) {}

  CatalogApi(
      Catalogs catalogs,
      DeepStorage storage,
      Datasources datasources,
      Specs specs,
      Submitters submitters,
      Tasks tasks) {
    this.catalogs = catalogs;
    this.storage = storage;
    this.datasources = datasources;
    this.specs = specs;
    this.submitters = submitters;
    this.tasks = tasks;
  }

  @GET
  @Path("datasources/{name}/catalog")
  public Overview overview(String name) throws IOException {
    List<Served> served = catalogs.cached(tasks.known(name), Catalog::served);
    long counted = 0;
    for (Served each : served) {
      counted += each.file().isAdopted() ? 0 : count(each);
    }
    Long rows = served.stream().anyMatch(each -> each.file().isAdopted()) ? null : counted;
    return catalogs.cached(
        name,
        catalog ->
            new Overview(
                name,
                catalog.number(),
                (int)
                    catalog.timeline().segments().stream()
                        .filter(segment -> !segment.isTombstone())
                        .count(),
                rows,
                served.stream().mapToLong(each -> each.file().bytes()).sum(),
                Compaction.due(catalog, Interval.ETERNITY, Long.MAX_VALUE, Duration.ZERO).size(),
                catalog.rules(),
                catalog.positions(),
                catalog.open().all().stream().map(each -> Open.of(name, each)).toList(),
                Lists.reverse(catalog.changes()).stream()
                    .filter(change -> change.kind().canBeUndone())
                    .map(change -> Undoable.of(name, change))
                    .toList()));
  }

  @GET
  @Path("datasources/{name}/timeline")
  public List<TimelineSpan> timeline(String name) {
    return catalogs.latest(name, catalog -> TimelineSpan.of(catalog.timeline()));
  }

  @GET
  @Path("datasources/{name}/files")
  public ParquetFiles files(String name) {
    try {
      return catalogs.cached(tasks.known(name), catalog -> ParquetFiles.of(catalog, storage));
    } catch (IllegalArgumentException e) {
      throw new ClientErrorException(e.getMessage(), Response.Status.CONFLICT);
    }
  }

  @GET
  @Path("datasources/{name}/verification")
  public Verification verify(String name) throws IOException {
    return Verification.of(tasks.known(name), storage);
  }

  /** Unlike {@code markUnused}, it drops exactly the interval, whatever segments that cuts. */
  @POST
  @Path("datasources/{name}/drop")
  public TasksApi.Accepted drop(String name, @QueryParam("interval") @Nullable String interval) {
    if (interval == null) {
      throw new BadRequestException("give an interval");
    }
    return TasksApi.Accepted.of(
        tasks.start(
            "drop",
            name,
            new CatalogUpdate.Drop(
                new CatalogUpdate.Choice(Bodies.interval(interval), List.of(), false))));
  }

  /** Without a change, the latest. */
  @POST
  @Path("datasources/{name}/rollback")
  public TasksApi.Accepted rollBack(String name, @QueryParam("change") @Nullable String change) {
    Long number = change == null ? null : Longs.tryParse(change);
    if (change != null && number == null) {
      throw new BadRequestException("a change is a number from the datasource's catalog");
    }
    return TasksApi.Accepted.of(tasks.start("rollback", name, new CatalogUpdate.Rollback(number)));
  }

  @POST
  @Path("datasources/{name}/adopt")
  public TasksApi.Accepted adopt(String name) {
    if (name.contains("/")) {
      throw new BadRequestException("a datasource's name has no slash");
    }
    return TasksApi.Accepted.of(tasks.adopt(name));
  }

  /** Takes up every datasource that deep storage has. Doing so again changes nothing. */
  @POST
  @Path("catalog/rebuild")
  public List<Rebuilt> rebuild() throws IOException {
    List<Rebuilt> rebuilt = new ArrayList<>();
    for (String name : new Manifests(storage).datasources()) {
      int segments = datasources.segments(name).size();
      rebuilt.add(
          new Rebuilt(
              name,
              requireNonNull(tasks.start("rebuild", name, new CatalogUpdate.Open()).job()),
              segments,
              resume(name)));
    }
    return rebuilt;
  }

  private long count(Served rows) throws IOException {
    Long known = rows.isWhole() ? null : partsCounted.getIfPresent(rows);
    long count = known != null ? known : rows.rows(storage);
    if (!rows.isWhole()) {
      partsCounted.put(rows, count);
    }
    return count;
  }

  private String resume(String name) {
    SpecVersion last = Iterables.getLast(catalogs.latest(name, Catalog::specs), null);
    if (last == null || last.terminated()) {
      return "it has no stream";
    }
    if (specs.stream(name).isPresent()) {
      return "its stream is known already";
    }
    if (last.spec().contains(Redaction.HIDDEN)) {
      return "post its supervisor spec again, since secrets are not kept in deep storage";
    }
    try {
      submitters
          .forApi()
          .restore(
              ((ObjectNode) CompiledSpec.parse(last.spec()))
                  .put("suspended", last.suspended())
                  .toString());
      return last.suspended()
          ? "its stream is suspended, as it was"
          : "its stream goes on from what was published";
    } catch (SpecException e) {
      return "post its supervisor spec again, since the stored one is refused: " + e.getMessage();
    }
  }
}
