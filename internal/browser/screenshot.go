package browser

import (
	"bytes"
	"context"
	"image"
	"image/draw"
	"image/png"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/plugins/sdk/web"
)

// screenshot blacks out secrets in the picture, and leaves the page as it is. It
// looks for them before and after the capture, in case something moves.
func (s *Session) screenshot(ctx context.Context, _ web.NoArgs) (web.Screenshot, error) {
	shot := web.Screenshot{Width: s.config.ViewportWidth, Height: s.config.ViewportHeight}
	before, err := s.look(ctx, outlineRequest{Boxes: true})
	if err != nil {
		return shot, err
	}
	var captured proto.PageCaptureScreenshotResult
	if err := before.doc.tab.target.Call(ctx, proto.PageCaptureScreenshot{OptimizeForSpeed: true}, &captured); err != nil {
		return shot, err
	}
	after, err := s.look(ctx, outlineRequest{Boxes: true})
	if err != nil {
		return shot, err
	}
	shot.PNG, err = blackOut(captured.Data, slices.Concat(s.secretBoxes(before), s.secretBoxes(after)))
	return shot, err
}

// secretBoxes gives the places of passwords, of secrets, and of frames that could not be searched for them.
func (s *Session) secretBoxes(v *view) []box {
	var boxes []box
	var line []item
	endLine := func() { // a secret that is spread over several texts shows only in their line
		if text := textOf(line); s.vault.Mask(text) != text {
			for _, it := range line {
				boxes = append(boxes, *it.Box)
			}
		}
		line = nil
	}
	for _, it := range v.Items {
		if it.Box == nil {
			continue
		}
		if it.Gap == "\n" {
			endLine()
		}
		line = append(line, it)
		if it.Value == web.HiddenValue || secret.HasPlaceholder(it.Value+it.Text+it.Name) || it.unread && s.vault.Longest() > 0 {
			boxes = append(boxes, *it.Box)
		}
	}
	endLine()
	return boxes
}

func blackOut(picture []byte, boxes []box) ([]byte, error) {
	if len(boxes) == 0 {
		return picture, nil
	}
	original, err := png.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, err
	}
	canvas := image.NewRGBA(original.Bounds())
	draw.Draw(canvas, canvas.Bounds(), original, image.Point{}, draw.Src)
	for _, b := range boxes {
		draw.Draw(canvas, image.Rect(int(b.Left)-1, int(b.Top)-1, int(b.Right)+2, int(b.Bottom)+2), image.Black, image.Point{}, draw.Src)
	}
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, canvas)
	return out.Bytes(), err
}
