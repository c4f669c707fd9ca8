package io.millrace.edge;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.spec.SpecException;
import jakarta.ws.rs.NotAuthorizedException;
import jakarta.ws.rs.core.Response;
import org.junit.jupiter.api.Test;

class ErrorRepliesTest {
  private final ErrorReplies replies = new ErrorReplies();

  @Test
  void aRefusedSpecIsABadRequestThatNamesItsPath() {
    Response reply = replies.refused(new SpecException("$.spec", "is required"));

    assertThat(reply.getStatus()).isEqualTo(400);
    assertThat(reply.getEntity()).isEqualTo(new ErrorReplies.Failure("$.spec: is required"));
  }

  @Test
  void aDemandForATokenKeepsItsChallenge() {
    Response reply = replies.other(new NotAuthorizedException("send a token", (Object) "Basic"));

    assertThat(reply.getStatus()).isEqualTo(401);
    assertThat(reply.getHeaderString("WWW-Authenticate")).isEqualTo("Basic");
    assertThat(reply.getEntity()).isEqualTo(new ErrorReplies.Failure("send a token"));
  }
}
