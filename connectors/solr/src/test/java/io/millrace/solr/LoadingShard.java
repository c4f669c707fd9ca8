package io.millrace.solr;

import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.servlet.FilterChain;
import javax.servlet.ServletException;
import javax.servlet.http.HttpFilter;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

/**
 * Runs inside Solr, and answers forwarded updates as a core that is loading does. {@code
 * /loading?x.x} fails the first and the third from now, and {@code s} stalls one first. It answers
 * how many steps of the plan before it were left.
 */
public final class LoadingShard extends HttpFilter {
  private static final long serialVersionUID = 1;
  private static final Queue<Integer> PLAN = new ConcurrentLinkedQueue<>();

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain solr)
      throws IOException, ServletException {
    String query = String.valueOf(request.getQueryString());
    if (request.getRequestURI().endsWith("/loading")) {
      response.getWriter().print(PLAN.size());
      PLAN.clear();
      query.chars().forEach(PLAN::add);
    } else if (query.contains("update.distrib=TOLEADER") && fails(request)) {
      response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
    } else {
      solr.doFilter(request, response);
    }
  }

  private static boolean fails(HttpServletRequest request) throws IOException {
    int step = requireNonNullElse(PLAN.poll(), (int) '.');
    if (step == '.') {
      return false;
    }
    request.getInputStream().readAllBytes();
    if (step == 's') {
      Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(25));
    }
    return true;
  }
}
