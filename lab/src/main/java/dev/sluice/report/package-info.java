/** The HTML report of a history, and the frame that the live page shares with it. Internal. */
@NullMarked
package dev.sluice.report;

import org.jspecify.annotations.NullMarked;
