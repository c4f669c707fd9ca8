package io.millrace.control;

import static java.util.Objects.requireNonNullElse;

import io.millrace.fleet.admin.StreamPublisher;
import io.millrace.fleet.client.Specs;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Has a stream publish ahead of its time. */
@Path("/druid/indexer/v1/supervisor")
@Produces(MediaType.APPLICATION_JSON)
public final class PublishApi {
  private final Specs specs;
  private final StreamPublisher publisher;

  /** A commit that has all that the stream had read when it was asked to publish. */
  public record Published(String id, long commit) {}

  /** The body of {@code taskGroups/handoff}. */
  public record Handoff(@Nullable List<Integer> taskGroupIds) {}

  PublishApi(Specs specs, StreamPublisher publisher) {
    this.specs = specs;
    this.publisher = publisher;
  }

  /** Replies once all that the stream has read is in the catalog. */
  @POST
  @Path("{id}/publish")
  public Published publish(String id) {
    return new Published(id, publisher.publish(known(id)));
  }

  /** As in Druid, it only asks. A stream is one task group, whatever numbers are given. */
  @POST
  @Path("{id}/taskGroups/handoff")
  public Response handOff(String id, byte[] body) {
    if (requireNonNullElse(Bodies.read(body, Handoff.class).taskGroupIds(), List.of()).isEmpty()) {
      throw new BadRequestException("List of task groups to handoff can't be empty");
    }
    publisher.ask(known(id));
    return Response.ok().build();
  }

  /** A stream that was terminated may still be publishing. */
  private String known(String id) {
    if (specs.stream(id).isEmpty()) {
      throw SupervisorsApi.unknown(id);
    }
    return id;
  }
}
