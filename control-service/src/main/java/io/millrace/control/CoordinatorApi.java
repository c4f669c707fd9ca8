package io.millrace.control;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import io.millrace.catalog.Segment;
import io.millrace.catalog.SegmentPayload;
import io.millrace.columns.Interval;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.UriInfo;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The coordinator's view of datasources and segments, answered from the catalog. */
@Path("/druid")
@Produces(MediaType.APPLICATION_JSON)
public final class CoordinatorApi {
  private static final String TIER = "_default_tier";

  private final Datasources datasources;

  /** A datasource's sizes. */
  public record Properties(Map<String, Tier> tiers, Extent segments) {
    static Properties of(List<Segment> segments) {
      long size = Size.of(segments).size;
      return new Properties(
          Map.of(TIER, new Tier(size, size, segments.size())),
          new Extent(
              Interval.iso(
                  segments.stream().mapToLong(each -> each.interval().end()).max().orElseThrow()),
              size,
              Interval.iso(segments.get(0).interval().start()),
              segments.size(),
              size));
    }
  }

  /** Millrace knows no tiers, so everything is in Druid's default one. */
  public record Tier(long size, long replicatedSize, int segmentCount) {}

  /** All of a datasource. */
  public record Extent(String maxTime, long size, String minTime, int count, long replicatedSize) {}

  /** One line of the list of datasources. */
  public record Named(String name, Properties properties) {}

  /** Of one interval. */
  public record Size(long size, int count) {
    static Size of(Collection<Segment> segments) {
      return new Size(
          segments.stream().mapToLong(each -> each.file().bytes()).sum(), segments.size());
    }
  }

  /** One segment. Which servers have it is Druid's to know. */
  public record Described(SegmentPayload metadata, List<String> servers) {}

  CoordinatorApi(Datasources datasources) {
    this.datasources = datasources;
  }

  /**
   * The percentage that is loaded; with {@code simple} or {@code full}, the segments that are not.
   */
  @GET
  @Path("coordinator/v1/loadstatus")
  public Map<String, ?> loadStatus(@Context UriInfo uri) {
    return loadStatus(datasources.all(), uri);
  }

  @GET
  @Path("coordinator/v1/datasources/{name}/loadstatus")
  public @Nullable Map<String, ?> loadStatusOf(
      String name,
      @QueryParam("forceMetadataRefresh") @Nullable String refresh,
      @QueryParam("interval") @Nullable String interval,
      @Context UriInfo uri) {
    if (refresh == null) {
      throw new BadRequestException("Invalid request. forceMetadataRefresh must be specified");
    }
    List<Segment> segments = within(name, List.of(Bodies.interval(interval)));
    return segments.isEmpty() ? null : loadStatus(Map.of(name, segments), uri);
  }

  @GET
  @Path("coordinator/v1/metadata/datasources")
  public List<?> listUsed(@Context UriInfo uri) {
    return list(uri);
  }

  @GET
  @Path("coordinator/v1/datasources")
  public List<?> list(@Context UriInfo uri) {
    Map<String, List<Segment>> all = datasources.all();
    return has(uri, "simple")
        ? all.entrySet().stream()
            .map(each -> new Named(each.getKey(), Properties.of(each.getValue())))
            .toList()
        : List.copyOf(all.keySet());
  }

  /** As in Druid, an unknown datasource has no content. */
  @GET
  @Path("coordinator/v1/datasources/{name}")
  public @Nullable Properties datasource(String name) {
    List<Segment> segments = datasources.segments(name);
    return segments.isEmpty() ? null : Properties.of(segments);
  }

  /** Newest first. */
  @GET
  @Path("coordinator/v1/datasources/{name}/intervals")
  public Object intervals(String name, @Context UriInfo uri) {
    Map<String, Collection<Segment>> intervals =
        Multimaps.index(
                Lists.reverse(datasources.segments(name)), each -> each.interval().toString())
            .asMap();
    return has(uri, "simple") ? Maps.transformValues(intervals, Size::of) : intervals.keySet();
  }

  @GET
  @Path("coordinator/v1/datasources/{name}/segments")
  public @Nullable List<?> segments(String name, @Context UriInfo uri) {
    List<Segment> segments = datasources.segments(name);
    return segments.isEmpty() ? null : shown(name, segments, uri);
  }

  @GET
  @Path("coordinator/v1/datasources/{name}/segments/{id}")
  public @Nullable Described segment(String name, String id) {
    return datasources.segments(name).stream()
        .filter(segment -> segment.id(name).equals(id))
        .findFirst()
        .map(segment -> new Described(datasources.payload(name, segment), List.of()))
        .orElse(null);
  }

  @GET
  @Path("coordinator/v1/metadata/datasources/{name}/segments")
  public List<?> usedSegments(String name, @Context UriInfo uri) {
    return Optional.ofNullable(segments(name, uri))
        .orElseThrow(() -> new NotFoundException("no datasource is named " + name));
  }

  /** The body is a list of intervals. */
  @POST
  @Path("coordinator/v1/metadata/datasources/{name}/segments")
  public List<?> usedSegmentsIn(String name, byte[] body, @Context UriInfo uri) {
    return shown(
        name,
        within(name, Bodies.list(body, String[].class).stream().map(Bodies::interval).toList()),
        uri);
  }

  @GET
  @Path("coordinator/v1/datasources/{name}/handoffComplete")
  public boolean handoffComplete(
      String name,
      @QueryParam("interval") @Nullable String interval,
      @QueryParam("partitionNumber") int partition,
      @QueryParam("version") @Nullable String version) {
    return !datasources
        .loaded(
            name,
            within(name, List.of(Bodies.interval(interval))).stream()
                .filter(
                    segment ->
                        segment.partition() == partition && segment.version().equals(version))
                .toList())
        .isEmpty();
  }

  private Map<String, ?> loadStatus(Map<String, List<Segment>> segments, UriInfo uri) {
    Map<String, Integer> left = new TreeMap<>();
    Map<String, Double> percent = new TreeMap<>();
    segments.forEach(
        (name, all) -> {
          int loaded = datasources.loaded(name, all).size();
          left.put(name, all.size() - loaded);
          percent.put(name, 100.0 * loaded / all.size());
        });
    if (has(uri, "full")) {
      return Map.of(TIER, left);
    }
    return has(uri, "simple") ? left : percent;
  }

  private List<Segment> within(String name, List<Interval> intervals) {
    return datasources.segments(name).stream()
        .filter(segment -> intervals.stream().anyMatch(segment.interval()::overlaps))
        .toList();
  }

  private List<?> shown(String name, List<Segment> segments, UriInfo uri) {
    return segments.stream()
        .map(segment -> has(uri, "full") ? datasources.payload(name, segment) : segment.id(name))
        .toList();
  }

  /** Druid's flags have no value. */
  private static boolean has(UriInfo uri, String flag) {
    return uri.getQueryParameters().containsKey(flag);
  }
}
