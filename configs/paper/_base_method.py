# Section 3: the levels, the loss and the suppression. docs/paper.md gives the reason for each value
# marked "not stated".
paper_head = dict(
    alphas=(0.6, 0.75, 0.9, 1.25),  # α
    outward=False,  # not stated
    log_offset=False,  # g_om holds d, in pixels
    module_loss=dict(
        recipe='paper',
        weights=dict(text=1.0, border=1.0, offset=0.1),  # λ1, λ2, λ3
        negative_ratio=3,  # OHEM
        target_generator=dict(border='outline', ring=0.4, ring_limits=(2, 6)),  # not stated
    ),
    postprocessor=dict(
        text_repr_type='quad',
        corners=False,
        follow_lines=False,
        suppression='score',
        nms_iou=0.3,  # not stated
        score_thr=0.7,  # on P(t_i); not stated
    ),
)
