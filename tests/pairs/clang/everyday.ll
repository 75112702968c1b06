; ModuleID = '-'
source_filename = "-"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local double @fn_dot(i64 noundef %0, ptr noalias nocapture noundef readonly %1, ptr noalias nocapture noundef readonly %2) local_unnamed_addr #0 {
  %4 = icmp sgt i64 %0, 0
  br i1 %4, label %5, label %28

5:                                                ; preds = %3
  %6 = and i64 %0, 3
  %7 = icmp ult i64 %0, 4
  br i1 %7, label %10, label %8

8:                                                ; preds = %5
  %9 = and i64 %0, 9223372036854775804
  br label %30

10:                                               ; preds = %30, %5
  %11 = phi double [ poison, %5 ], [ %60, %30 ]
  %12 = phi i64 [ 0, %5 ], [ %61, %30 ]
  %13 = phi double [ 0.000000e+00, %5 ], [ %60, %30 ]
  %14 = icmp eq i64 %6, 0
  br i1 %14, label %28, label %15

15:                                               ; preds = %10, %15
  %16 = phi i64 [ %25, %15 ], [ %12, %10 ]
  %17 = phi double [ %24, %15 ], [ %13, %10 ]
  %18 = phi i64 [ %26, %15 ], [ 0, %10 ]
  %19 = getelementptr inbounds double, ptr %1, i64 %16
  %20 = load double, ptr %19, align 8, !tbaa !4
  %21 = getelementptr inbounds double, ptr %2, i64 %16
  %22 = load double, ptr %21, align 8, !tbaa !4
  %23 = fmul double %20, %22
  %24 = fadd double %17, %23
  %25 = add nuw nsw i64 %16, 1
  %26 = add i64 %18, 1
  %27 = icmp eq i64 %26, %6
  br i1 %27, label %28, label %15, !llvm.loop !8

28:                                               ; preds = %10, %15, %3
  %29 = phi double [ 0.000000e+00, %3 ], [ %11, %10 ], [ %24, %15 ]
  ret double %29

30:                                               ; preds = %30, %8
  %31 = phi i64 [ 0, %8 ], [ %61, %30 ]
  %32 = phi double [ 0.000000e+00, %8 ], [ %60, %30 ]
  %33 = phi i64 [ 0, %8 ], [ %62, %30 ]
  %34 = getelementptr inbounds double, ptr %1, i64 %31
  %35 = load double, ptr %34, align 8, !tbaa !4
  %36 = getelementptr inbounds double, ptr %2, i64 %31
  %37 = load double, ptr %36, align 8, !tbaa !4
  %38 = fmul double %35, %37
  %39 = fadd double %32, %38
  %40 = or disjoint i64 %31, 1
  %41 = getelementptr inbounds double, ptr %1, i64 %40
  %42 = load double, ptr %41, align 8, !tbaa !4
  %43 = getelementptr inbounds double, ptr %2, i64 %40
  %44 = load double, ptr %43, align 8, !tbaa !4
  %45 = fmul double %42, %44
  %46 = fadd double %39, %45
  %47 = or disjoint i64 %31, 2
  %48 = getelementptr inbounds double, ptr %1, i64 %47
  %49 = load double, ptr %48, align 8, !tbaa !4
  %50 = getelementptr inbounds double, ptr %2, i64 %47
  %51 = load double, ptr %50, align 8, !tbaa !4
  %52 = fmul double %49, %51
  %53 = fadd double %46, %52
  %54 = or disjoint i64 %31, 3
  %55 = getelementptr inbounds double, ptr %1, i64 %54
  %56 = load double, ptr %55, align 8, !tbaa !4
  %57 = getelementptr inbounds double, ptr %2, i64 %54
  %58 = load double, ptr %57, align 8, !tbaa !4
  %59 = fmul double %56, %58
  %60 = fadd double %53, %59
  %61 = add nuw nsw i64 %31, 4
  %62 = add i64 %33, 4
  %63 = icmp eq i64 %62, %9
  br i1 %63, label %10, label %30, !llvm.loop !10
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) uwtable
define dso_local void @fn_clear(i64 noundef %0, ptr noalias nocapture noundef writeonly %1) local_unnamed_addr #1 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %6

4:                                                ; preds = %2
  %5 = shl nuw i64 %0, 2
  tail call void @llvm.memset.p0.i64(ptr align 4 %1, i8 0, i64 %5, i1 false), !tbaa !12
  br label %6

6:                                                ; preds = %4, %2
  ret void
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable
define dso_local void @fn_copy(i64 noundef %0, ptr noalias nocapture noundef writeonly %1, ptr noalias nocapture noundef readonly %2) local_unnamed_addr #2 {
  %4 = icmp sgt i64 %0, 0
  br i1 %4, label %5, label %7

5:                                                ; preds = %3
  %6 = shl nuw i64 %0, 2
  tail call void @llvm.memcpy.p0.p0.i64(ptr align 4 %1, ptr align 4 %2, i64 %6, i1 false), !tbaa !14
  br label %7

7:                                                ; preds = %5, %3
  ret void
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @fn_argmin(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #0 {
  %3 = icmp sgt i64 %0, 1
  br i1 %3, label %4, label %29

4:                                                ; preds = %2
  %5 = add nsw i64 %0, -1
  %6 = add nsw i64 %0, -2
  %7 = and i64 %5, 3
  %8 = icmp ult i64 %6, 3
  br i1 %8, label %11, label %9

9:                                                ; preds = %4
  %10 = and i64 %5, -4
  br label %31

11:                                               ; preds = %31, %4
  %12 = phi i64 [ poison, %4 ], [ %61, %31 ]
  %13 = phi i64 [ 1, %4 ], [ %62, %31 ]
  %14 = phi i64 [ 0, %4 ], [ %61, %31 ]
  %15 = icmp eq i64 %7, 0
  br i1 %15, label %29, label %16

16:                                               ; preds = %11, %16
  %17 = phi i64 [ %26, %16 ], [ %13, %11 ]
  %18 = phi i64 [ %25, %16 ], [ %14, %11 ]
  %19 = phi i64 [ %27, %16 ], [ 0, %11 ]
  %20 = getelementptr inbounds i32, ptr %1, i64 %17
  %21 = load i32, ptr %20, align 4, !tbaa !12
  %22 = getelementptr inbounds i32, ptr %1, i64 %18
  %23 = load i32, ptr %22, align 4, !tbaa !12
  %24 = icmp slt i32 %21, %23
  %25 = select i1 %24, i64 %17, i64 %18
  %26 = add nuw nsw i64 %17, 1
  %27 = add i64 %19, 1
  %28 = icmp eq i64 %27, %7
  br i1 %28, label %29, label %16, !llvm.loop !16

29:                                               ; preds = %11, %16, %2
  %30 = phi i64 [ 0, %2 ], [ %12, %11 ], [ %25, %16 ]
  ret i64 %30

31:                                               ; preds = %31, %9
  %32 = phi i64 [ 1, %9 ], [ %62, %31 ]
  %33 = phi i64 [ 0, %9 ], [ %61, %31 ]
  %34 = phi i64 [ 0, %9 ], [ %63, %31 ]
  %35 = getelementptr inbounds i32, ptr %1, i64 %32
  %36 = load i32, ptr %35, align 4, !tbaa !12
  %37 = getelementptr inbounds i32, ptr %1, i64 %33
  %38 = load i32, ptr %37, align 4, !tbaa !12
  %39 = icmp slt i32 %36, %38
  %40 = select i1 %39, i64 %32, i64 %33
  %41 = add nuw nsw i64 %32, 1
  %42 = getelementptr inbounds i32, ptr %1, i64 %41
  %43 = load i32, ptr %42, align 4, !tbaa !12
  %44 = getelementptr inbounds i32, ptr %1, i64 %40
  %45 = load i32, ptr %44, align 4, !tbaa !12
  %46 = icmp slt i32 %43, %45
  %47 = select i1 %46, i64 %41, i64 %40
  %48 = add nuw nsw i64 %32, 2
  %49 = getelementptr inbounds i32, ptr %1, i64 %48
  %50 = load i32, ptr %49, align 4, !tbaa !12
  %51 = getelementptr inbounds i32, ptr %1, i64 %47
  %52 = load i32, ptr %51, align 4, !tbaa !12
  %53 = icmp slt i32 %50, %52
  %54 = select i1 %53, i64 %48, i64 %47
  %55 = add nuw nsw i64 %32, 3
  %56 = getelementptr inbounds i32, ptr %1, i64 %55
  %57 = load i32, ptr %56, align 4, !tbaa !12
  %58 = getelementptr inbounds i32, ptr %1, i64 %54
  %59 = load i32, ptr %58, align 4, !tbaa !12
  %60 = icmp slt i32 %57, %59
  %61 = select i1 %60, i64 %55, i64 %54
  %62 = add nuw nsw i64 %32, 4
  %63 = add i64 %34, 4
  %64 = icmp eq i64 %63, %10
  br i1 %64, label %11, label %31, !llvm.loop !17
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local zeroext i1 @fn_is_sorted(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #0 {
  %3 = icmp slt i64 %0, 2
  br i1 %3, label %21, label %4

4:                                                ; preds = %2
  %5 = getelementptr i8, ptr %1, i64 8
  %6 = load i64, ptr %1, align 8, !tbaa !18
  %7 = load i64, ptr %5, align 8, !tbaa !18
  %8 = icmp sgt i64 %6, %7
  br i1 %8, label %21, label %9

9:                                                ; preds = %4, %13
  %10 = phi i64 [ %11, %13 ], [ 1, %4 ]
  %11 = add nuw nsw i64 %10, 1
  %12 = icmp eq i64 %11, %0
  br i1 %12, label %19, label %13, !llvm.loop !20

13:                                               ; preds = %9
  %14 = getelementptr i64, ptr %1, i64 %11
  %15 = getelementptr i8, ptr %14, i64 -8
  %16 = load i64, ptr %15, align 8, !tbaa !18
  %17 = load i64, ptr %14, align 8, !tbaa !18
  %18 = icmp sgt i64 %16, %17
  br i1 %18, label %19, label %9, !llvm.loop !20

19:                                               ; preds = %9, %13
  %20 = icmp sge i64 %11, %0
  br label %21

21:                                               ; preds = %19, %4, %2
  %22 = phi i1 [ true, %2 ], [ false, %4 ], [ %20, %19 ]
  ret i1 %22
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @fn_lower_bound(i64 noundef %0, i64 noundef %1, ptr noalias nocapture noundef readonly %2) local_unnamed_addr #0 {
  %4 = icmp sgt i64 %0, 0
  br i1 %4, label %5, label %18

5:                                                ; preds = %3, %5
  %6 = phi i64 [ %16, %5 ], [ 0, %3 ]
  %7 = phi i64 [ %15, %5 ], [ %0, %3 ]
  %8 = sub i64 %7, %6
  %9 = sdiv i64 %8, 2
  %10 = add i64 %9, %6
  %11 = getelementptr inbounds i64, ptr %2, i64 %10
  %12 = load i64, ptr %11, align 8, !tbaa !18
  %13 = icmp slt i64 %12, %1
  %14 = add i64 %10, 1
  %15 = select i1 %13, i64 %7, i64 %10
  %16 = select i1 %13, i64 %14, i64 %6
  %17 = icmp slt i64 %16, %15
  br i1 %17, label %5, label %18, !llvm.loop !21

18:                                               ; preds = %5, %3
  %19 = phi i64 [ 0, %3 ], [ %16, %5 ]
  ret i64 %19
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_histogram(i64 noundef %0, ptr noalias nocapture noundef %1, ptr noalias nocapture noundef readonly %2) local_unnamed_addr #3 {
  %4 = icmp sgt i64 %0, 0
  br i1 %4, label %5, label %25

5:                                                ; preds = %3
  %6 = and i64 %0, 3
  %7 = icmp ult i64 %0, 4
  br i1 %7, label %10, label %8

8:                                                ; preds = %5
  %9 = and i64 %0, 9223372036854775804
  br label %26

10:                                               ; preds = %26, %5
  %11 = phi i64 [ 0, %5 ], [ %56, %26 ]
  %12 = icmp eq i64 %6, 0
  br i1 %12, label %25, label %13

13:                                               ; preds = %10, %13
  %14 = phi i64 [ %22, %13 ], [ %11, %10 ]
  %15 = phi i64 [ %23, %13 ], [ 0, %10 ]
  %16 = getelementptr inbounds i8, ptr %2, i64 %14
  %17 = load i8, ptr %16, align 1, !tbaa !22
  %18 = zext i8 %17 to i64
  %19 = getelementptr inbounds i64, ptr %1, i64 %18
  %20 = load i64, ptr %19, align 8, !tbaa !18
  %21 = add i64 %20, 1
  store i64 %21, ptr %19, align 8, !tbaa !18
  %22 = add nuw nsw i64 %14, 1
  %23 = add i64 %15, 1
  %24 = icmp eq i64 %23, %6
  br i1 %24, label %25, label %13, !llvm.loop !23

25:                                               ; preds = %10, %13, %3
  ret void

26:                                               ; preds = %26, %8
  %27 = phi i64 [ 0, %8 ], [ %56, %26 ]
  %28 = phi i64 [ 0, %8 ], [ %57, %26 ]
  %29 = getelementptr inbounds i8, ptr %2, i64 %27
  %30 = load i8, ptr %29, align 1, !tbaa !22
  %31 = zext i8 %30 to i64
  %32 = getelementptr inbounds i64, ptr %1, i64 %31
  %33 = load i64, ptr %32, align 8, !tbaa !18
  %34 = add i64 %33, 1
  store i64 %34, ptr %32, align 8, !tbaa !18
  %35 = or disjoint i64 %27, 1
  %36 = getelementptr inbounds i8, ptr %2, i64 %35
  %37 = load i8, ptr %36, align 1, !tbaa !22
  %38 = zext i8 %37 to i64
  %39 = getelementptr inbounds i64, ptr %1, i64 %38
  %40 = load i64, ptr %39, align 8, !tbaa !18
  %41 = add i64 %40, 1
  store i64 %41, ptr %39, align 8, !tbaa !18
  %42 = or disjoint i64 %27, 2
  %43 = getelementptr inbounds i8, ptr %2, i64 %42
  %44 = load i8, ptr %43, align 1, !tbaa !22
  %45 = zext i8 %44 to i64
  %46 = getelementptr inbounds i64, ptr %1, i64 %45
  %47 = load i64, ptr %46, align 8, !tbaa !18
  %48 = add i64 %47, 1
  store i64 %48, ptr %46, align 8, !tbaa !18
  %49 = or disjoint i64 %27, 3
  %50 = getelementptr inbounds i8, ptr %2, i64 %49
  %51 = load i8, ptr %50, align 1, !tbaa !22
  %52 = zext i8 %51 to i64
  %53 = getelementptr inbounds i64, ptr %1, i64 %52
  %54 = load i64, ptr %53, align 8, !tbaa !18
  %55 = add i64 %54, 1
  store i64 %55, ptr %53, align 8, !tbaa !18
  %56 = add nuw nsw i64 %27, 4
  %57 = add i64 %28, 4
  %58 = icmp eq i64 %57, %9
  br i1 %58, label %10, label %26, !llvm.loop !24
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local double @fn_horner(i64 noundef %0, double noundef %1, ptr noalias nocapture noundef readonly %2) local_unnamed_addr #0 {
  %4 = icmp sgt i64 %0, 0
  br i1 %4, label %5, label %27

5:                                                ; preds = %3
  %6 = and i64 %0, 3
  %7 = icmp eq i64 %6, 0
  br i1 %7, label %19, label %8

8:                                                ; preds = %5, %8
  %9 = phi i64 [ %12, %8 ], [ %0, %5 ]
  %10 = phi double [ %16, %8 ], [ 0.000000e+00, %5 ]
  %11 = phi i64 [ %17, %8 ], [ 0, %5 ]
  %12 = add nsw i64 %9, -1
  %13 = fmul double %10, %1
  %14 = getelementptr inbounds double, ptr %2, i64 %12
  %15 = load double, ptr %14, align 8, !tbaa !4
  %16 = fadd double %13, %15
  %17 = add i64 %11, 1
  %18 = icmp eq i64 %17, %6
  br i1 %18, label %19, label %8, !llvm.loop !25

19:                                               ; preds = %8, %5
  %20 = phi i64 [ %0, %5 ], [ %12, %8 ]
  %21 = phi double [ 0.000000e+00, %5 ], [ %16, %8 ]
  %22 = phi double [ poison, %5 ], [ %16, %8 ]
  %23 = icmp ult i64 %0, 4
  br i1 %23, label %27, label %24

24:                                               ; preds = %19
  %25 = getelementptr i8, ptr %2, i64 -8
  %26 = getelementptr i8, ptr %2, i64 -16
  br label %29

27:                                               ; preds = %19, %29, %3
  %28 = phi double [ 0.000000e+00, %3 ], [ %22, %19 ], [ %49, %29 ]
  ret double %28

29:                                               ; preds = %29, %24
  %30 = phi i64 [ %20, %24 ], [ %45, %29 ]
  %31 = phi double [ %21, %24 ], [ %49, %29 ]
  %32 = fmul double %31, %1
  %33 = getelementptr double, ptr %25, i64 %30
  %34 = load double, ptr %33, align 8, !tbaa !4
  %35 = fadd double %32, %34
  %36 = fmul double %35, %1
  %37 = getelementptr double, ptr %26, i64 %30
  %38 = load double, ptr %37, align 8, !tbaa !4
  %39 = fadd double %36, %38
  %40 = add nsw i64 %30, -3
  %41 = fmul double %39, %1
  %42 = getelementptr inbounds double, ptr %2, i64 %40
  %43 = load double, ptr %42, align 8, !tbaa !4
  %44 = fadd double %41, %43
  %45 = add nsw i64 %30, -4
  %46 = fmul double %44, %1
  %47 = getelementptr inbounds double, ptr %2, i64 %45
  %48 = load double, ptr %47, align 8, !tbaa !4
  %49 = fadd double %46, %48
  %50 = icmp ugt i64 %40, 1
  br i1 %50, label %29, label %27, !llvm.loop !26
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_relu(i64 noundef %0, ptr noalias nocapture noundef %1) local_unnamed_addr #3 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %5, label %4

4:                                                ; preds = %18, %2
  ret void

5:                                                ; preds = %2, %18
  %6 = phi i64 [ %20, %18 ], [ 0, %2 ]
  %7 = getelementptr inbounds float, ptr %1, i64 %6
  %8 = load float, ptr %7, align 4, !tbaa !14
  %9 = fcmp ogt float %8, 0.000000e+00
  br i1 %9, label %18, label %10

10:                                               ; preds = %5
  %11 = fcmp olt float %8, 0.000000e+00
  br i1 %11, label %18, label %12

12:                                               ; preds = %10
  %13 = fcmp oeq float %8, 0.000000e+00
  br i1 %13, label %14, label %18

14:                                               ; preds = %12
  %15 = bitcast float %8 to i32
  %16 = icmp slt i32 %15, 0
  %17 = select i1 %16, float 0.000000e+00, float %8
  br label %18

18:                                               ; preds = %5, %10, %12, %14
  %19 = phi float [ %17, %14 ], [ 0x7FF8000000000000, %12 ], [ %8, %5 ], [ 0.000000e+00, %10 ]
  store float %19, ptr %7, align 4, !tbaa !14
  %20 = add nuw nsw i64 %6, 1
  %21 = icmp eq i64 %20, %0
  br i1 %21, label %4, label %5, !llvm.loop !27
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_transpose(i64 noundef %0, i64 noundef %1, ptr noalias nocapture noundef writeonly %2, ptr noalias nocapture noundef readonly %3) local_unnamed_addr #3 {
  %5 = icmp sgt i64 %1, 0
  br i1 %5, label %6, label %18

6:                                                ; preds = %4
  %7 = icmp sgt i64 %0, 0
  %8 = and i64 %0, 3
  %9 = icmp ult i64 %0, 4
  %10 = and i64 %0, 9223372036854775804
  %11 = icmp eq i64 %8, 0
  br label %12

12:                                               ; preds = %6, %31
  %13 = phi i64 [ 0, %6 ], [ %32, %31 ]
  %14 = getelementptr double, ptr %2, i64 %13
  br i1 %7, label %15, label %31

15:                                               ; preds = %12
  %16 = mul nuw nsw i64 %13, %0
  %17 = getelementptr inbounds double, ptr %3, i64 %16
  br i1 %9, label %19, label %34

18:                                               ; preds = %31, %4
  ret void

19:                                               ; preds = %34, %15
  %20 = phi i64 [ 0, %15 ], [ %56, %34 ]
  br i1 %11, label %31, label %21

21:                                               ; preds = %19, %21
  %22 = phi i64 [ %28, %21 ], [ %20, %19 ]
  %23 = phi i64 [ %29, %21 ], [ 0, %19 ]
  %24 = getelementptr inbounds double, ptr %17, i64 %22
  %25 = load double, ptr %24, align 8, !tbaa !4
  %26 = mul nuw nsw i64 %22, %1
  %27 = getelementptr double, ptr %14, i64 %26
  store double %25, ptr %27, align 8, !tbaa !4
  %28 = add nuw nsw i64 %22, 1
  %29 = add i64 %23, 1
  %30 = icmp eq i64 %29, %8
  br i1 %30, label %31, label %21, !llvm.loop !28

31:                                               ; preds = %19, %21, %12
  %32 = add nuw nsw i64 %13, 1
  %33 = icmp eq i64 %32, %1
  br i1 %33, label %18, label %12, !llvm.loop !29

34:                                               ; preds = %15, %34
  %35 = phi i64 [ %56, %34 ], [ 0, %15 ]
  %36 = phi i64 [ %57, %34 ], [ 0, %15 ]
  %37 = getelementptr inbounds double, ptr %17, i64 %35
  %38 = load double, ptr %37, align 8, !tbaa !4
  %39 = mul nuw nsw i64 %35, %1
  %40 = getelementptr double, ptr %14, i64 %39
  store double %38, ptr %40, align 8, !tbaa !4
  %41 = or disjoint i64 %35, 1
  %42 = getelementptr inbounds double, ptr %17, i64 %41
  %43 = load double, ptr %42, align 8, !tbaa !4
  %44 = mul nuw nsw i64 %41, %1
  %45 = getelementptr double, ptr %14, i64 %44
  store double %43, ptr %45, align 8, !tbaa !4
  %46 = or disjoint i64 %35, 2
  %47 = getelementptr inbounds double, ptr %17, i64 %46
  %48 = load double, ptr %47, align 8, !tbaa !4
  %49 = mul nuw nsw i64 %46, %1
  %50 = getelementptr double, ptr %14, i64 %49
  store double %48, ptr %50, align 8, !tbaa !4
  %51 = or disjoint i64 %35, 3
  %52 = getelementptr inbounds double, ptr %17, i64 %51
  %53 = load double, ptr %52, align 8, !tbaa !4
  %54 = mul nuw nsw i64 %51, %1
  %55 = getelementptr double, ptr %14, i64 %54
  store double %53, ptr %55, align 8, !tbaa !4
  %56 = add nuw nsw i64 %35, 4
  %57 = add i64 %36, 4
  %58 = icmp eq i64 %57, %10
  br i1 %58, label %19, label %34, !llvm.loop !30
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @fn_trace(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #0 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %26

4:                                                ; preds = %2
  %5 = and i64 %0, 3
  %6 = icmp ult i64 %0, 4
  br i1 %6, label %9, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775804
  br label %28

9:                                                ; preds = %28, %4
  %10 = phi i64 [ poison, %4 ], [ %54, %28 ]
  %11 = phi i64 [ 0, %4 ], [ %55, %28 ]
  %12 = phi i64 [ 0, %4 ], [ %54, %28 ]
  %13 = icmp eq i64 %5, 0
  br i1 %13, label %26, label %14

14:                                               ; preds = %9, %14
  %15 = phi i64 [ %23, %14 ], [ %11, %9 ]
  %16 = phi i64 [ %22, %14 ], [ %12, %9 ]
  %17 = phi i64 [ %24, %14 ], [ 0, %9 ]
  %18 = mul nuw nsw i64 %15, %0
  %19 = getelementptr inbounds i64, ptr %1, i64 %18
  %20 = getelementptr inbounds i64, ptr %19, i64 %15
  %21 = load i64, ptr %20, align 8, !tbaa !18
  %22 = add i64 %21, %16
  %23 = add nuw nsw i64 %15, 1
  %24 = add i64 %17, 1
  %25 = icmp eq i64 %24, %5
  br i1 %25, label %26, label %14, !llvm.loop !31

26:                                               ; preds = %9, %14, %2
  %27 = phi i64 [ 0, %2 ], [ %10, %9 ], [ %22, %14 ]
  ret i64 %27

28:                                               ; preds = %28, %7
  %29 = phi i64 [ 0, %7 ], [ %55, %28 ]
  %30 = phi i64 [ 0, %7 ], [ %54, %28 ]
  %31 = phi i64 [ 0, %7 ], [ %56, %28 ]
  %32 = mul nuw nsw i64 %29, %0
  %33 = getelementptr inbounds i64, ptr %1, i64 %32
  %34 = getelementptr inbounds i64, ptr %33, i64 %29
  %35 = load i64, ptr %34, align 8, !tbaa !18
  %36 = add i64 %35, %30
  %37 = or disjoint i64 %29, 1
  %38 = mul nuw nsw i64 %37, %0
  %39 = getelementptr inbounds i64, ptr %1, i64 %38
  %40 = getelementptr inbounds i64, ptr %39, i64 %37
  %41 = load i64, ptr %40, align 8, !tbaa !18
  %42 = add i64 %41, %36
  %43 = or disjoint i64 %29, 2
  %44 = mul nuw nsw i64 %43, %0
  %45 = getelementptr inbounds i64, ptr %1, i64 %44
  %46 = getelementptr inbounds i64, ptr %45, i64 %43
  %47 = load i64, ptr %46, align 8, !tbaa !18
  %48 = add i64 %47, %42
  %49 = or disjoint i64 %29, 3
  %50 = mul nuw nsw i64 %49, %0
  %51 = getelementptr inbounds i64, ptr %1, i64 %50
  %52 = getelementptr inbounds i64, ptr %51, i64 %49
  %53 = load i64, ptr %52, align 8, !tbaa !18
  %54 = add i64 %53, %48
  %55 = add nuw nsw i64 %29, 4
  %56 = add i64 %31, 4
  %57 = icmp eq i64 %56, %8
  br i1 %57, label %9, label %28, !llvm.loop !32
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local noundef zeroext i1 @fn_is_prime(i32 noundef %0) local_unnamed_addr #4 {
  %2 = icmp ult i32 %0, 2
  br i1 %2, label %13, label %3

3:                                                ; preds = %1
  %4 = icmp ult i32 %0, 4
  br i1 %4, label %13, label %9

5:                                                ; preds = %9
  %6 = add i32 %10, 1
  %7 = mul i32 %6, %6
  %8 = icmp ugt i32 %7, %0
  br i1 %8, label %13, label %9, !llvm.loop !33

9:                                                ; preds = %3, %5
  %10 = phi i32 [ %6, %5 ], [ 2, %3 ]
  %11 = urem i32 %0, %10
  %12 = icmp ne i32 %11, 0
  br i1 %12, label %5, label %13

13:                                               ; preds = %5, %9, %3, %1
  %14 = phi i1 [ false, %1 ], [ true, %3 ], [ %12, %9 ], [ %12, %5 ]
  ret i1 %14
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @fn_fnv(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #0 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %26

4:                                                ; preds = %2
  %5 = and i64 %0, 3
  %6 = icmp ult i64 %0, 4
  br i1 %6, label %9, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775804
  br label %28

9:                                                ; preds = %28, %4
  %10 = phi i64 [ poison, %4 ], [ %54, %28 ]
  %11 = phi i64 [ 0, %4 ], [ %55, %28 ]
  %12 = phi i64 [ -3750763034362895579, %4 ], [ %54, %28 ]
  %13 = icmp eq i64 %5, 0
  br i1 %13, label %26, label %14

14:                                               ; preds = %9, %14
  %15 = phi i64 [ %23, %14 ], [ %11, %9 ]
  %16 = phi i64 [ %22, %14 ], [ %12, %9 ]
  %17 = phi i64 [ %24, %14 ], [ 0, %9 ]
  %18 = getelementptr inbounds i8, ptr %1, i64 %15
  %19 = load i8, ptr %18, align 1, !tbaa !22
  %20 = zext i8 %19 to i64
  %21 = xor i64 %16, %20
  %22 = mul i64 %21, 1099511628211
  %23 = add nuw nsw i64 %15, 1
  %24 = add i64 %17, 1
  %25 = icmp eq i64 %24, %5
  br i1 %25, label %26, label %14, !llvm.loop !34

26:                                               ; preds = %9, %14, %2
  %27 = phi i64 [ -3750763034362895579, %2 ], [ %10, %9 ], [ %22, %14 ]
  ret i64 %27

28:                                               ; preds = %28, %7
  %29 = phi i64 [ 0, %7 ], [ %55, %28 ]
  %30 = phi i64 [ -3750763034362895579, %7 ], [ %54, %28 ]
  %31 = phi i64 [ 0, %7 ], [ %56, %28 ]
  %32 = getelementptr inbounds i8, ptr %1, i64 %29
  %33 = load i8, ptr %32, align 1, !tbaa !22
  %34 = zext i8 %33 to i64
  %35 = xor i64 %30, %34
  %36 = mul i64 %35, 1099511628211
  %37 = or disjoint i64 %29, 1
  %38 = getelementptr inbounds i8, ptr %1, i64 %37
  %39 = load i8, ptr %38, align 1, !tbaa !22
  %40 = zext i8 %39 to i64
  %41 = xor i64 %36, %40
  %42 = mul i64 %41, 1099511628211
  %43 = or disjoint i64 %29, 2
  %44 = getelementptr inbounds i8, ptr %1, i64 %43
  %45 = load i8, ptr %44, align 1, !tbaa !22
  %46 = zext i8 %45 to i64
  %47 = xor i64 %42, %46
  %48 = mul i64 %47, 1099511628211
  %49 = or disjoint i64 %29, 3
  %50 = getelementptr inbounds i8, ptr %1, i64 %49
  %51 = load i8, ptr %50, align 1, !tbaa !22
  %52 = zext i8 %51 to i64
  %53 = xor i64 %48, %52
  %54 = mul i64 %53, 1099511628211
  %55 = add nuw nsw i64 %29, 4
  %56 = add i64 %31, 4
  %57 = icmp eq i64 %56, %8
  br i1 %57, label %9, label %28, !llvm.loop !35
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_to_upper(i64 noundef %0, ptr noalias nocapture noundef %1) local_unnamed_addr #3 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %19

4:                                                ; preds = %2
  %5 = and i64 %0, 1
  %6 = icmp eq i64 %0, 1
  br i1 %6, label %9, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775806
  br label %20

9:                                                ; preds = %37, %4
  %10 = phi i64 [ 0, %4 ], [ %38, %37 ]
  %11 = icmp eq i64 %5, 0
  br i1 %11, label %19, label %12

12:                                               ; preds = %9
  %13 = getelementptr inbounds i8, ptr %1, i64 %10
  %14 = load i8, ptr %13, align 1, !tbaa !22
  %15 = add i8 %14, -97
  %16 = icmp ult i8 %15, 26
  br i1 %16, label %17, label %19

17:                                               ; preds = %12
  %18 = add nsw i8 %14, -32
  store i8 %18, ptr %13, align 1, !tbaa !22
  br label %19

19:                                               ; preds = %9, %17, %12, %2
  ret void

20:                                               ; preds = %37, %7
  %21 = phi i64 [ 0, %7 ], [ %38, %37 ]
  %22 = phi i64 [ 0, %7 ], [ %39, %37 ]
  %23 = getelementptr inbounds i8, ptr %1, i64 %21
  %24 = load i8, ptr %23, align 1, !tbaa !22
  %25 = add i8 %24, -97
  %26 = icmp ult i8 %25, 26
  br i1 %26, label %27, label %29

27:                                               ; preds = %20
  %28 = add nsw i8 %24, -32
  store i8 %28, ptr %23, align 1, !tbaa !22
  br label %29

29:                                               ; preds = %20, %27
  %30 = or disjoint i64 %21, 1
  %31 = getelementptr inbounds i8, ptr %1, i64 %30
  %32 = load i8, ptr %31, align 1, !tbaa !22
  %33 = add i8 %32, -97
  %34 = icmp ult i8 %33, 26
  br i1 %34, label %35, label %37

35:                                               ; preds = %29
  %36 = add nsw i8 %32, -32
  store i8 %36, ptr %31, align 1, !tbaa !22
  br label %37

37:                                               ; preds = %35, %29
  %38 = add nuw nsw i64 %21, 2
  %39 = add i64 %22, 2
  %40 = icmp eq i64 %39, %8
  br i1 %40, label %9, label %20, !llvm.loop !36
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @fn_count_words(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #0 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %24

4:                                                ; preds = %2
  %5 = and i64 %0, 1
  %6 = icmp eq i64 %0, 1
  br i1 %6, label %11, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775806
  br label %26

9:                                                ; preds = %26
  %10 = xor i1 %41, true
  br label %11

11:                                               ; preds = %9, %4
  %12 = phi i64 [ poison, %4 ], [ %45, %9 ]
  %13 = phi i64 [ 0, %4 ], [ %46, %9 ]
  %14 = phi i1 [ true, %4 ], [ %10, %9 ]
  %15 = phi i64 [ 0, %4 ], [ %45, %9 ]
  %16 = icmp eq i64 %5, 0
  br i1 %16, label %24, label %17

17:                                               ; preds = %11
  %18 = getelementptr inbounds i8, ptr %1, i64 %13
  %19 = load i8, ptr %18, align 1, !tbaa !22
  %20 = icmp ne i8 %19, 32
  %21 = and i1 %20, %14
  %22 = zext i1 %21 to i64
  %23 = add i64 %15, %22
  br label %24

24:                                               ; preds = %17, %11, %2
  %25 = phi i64 [ 0, %2 ], [ %12, %11 ], [ %23, %17 ]
  ret i64 %25

26:                                               ; preds = %26, %7
  %27 = phi i64 [ 0, %7 ], [ %46, %26 ]
  %28 = phi i1 [ false, %7 ], [ %41, %26 ]
  %29 = phi i64 [ 0, %7 ], [ %45, %26 ]
  %30 = phi i64 [ 0, %7 ], [ %47, %26 ]
  %31 = getelementptr inbounds i8, ptr %1, i64 %27
  %32 = load i8, ptr %31, align 1, !tbaa !22
  %33 = icmp ne i8 %32, 32
  %34 = xor i1 %28, true
  %35 = and i1 %33, %34
  %36 = zext i1 %35 to i64
  %37 = add i64 %29, %36
  %38 = or disjoint i64 %27, 1
  %39 = getelementptr inbounds i8, ptr %1, i64 %38
  %40 = load i8, ptr %39, align 1, !tbaa !22
  %41 = icmp ne i8 %40, 32
  %42 = xor i1 %33, true
  %43 = and i1 %41, %42
  %44 = zext i1 %43 to i64
  %45 = add i64 %37, %44
  %46 = add nuw nsw i64 %27, 2
  %47 = add i64 %30, 2
  %48 = icmp eq i64 %47, %8
  br i1 %48, label %9, label %26, !llvm.loop !37
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local i64 @fn_keep_positive(i64 noundef %0, ptr noalias nocapture noundef writeonly %1, ptr noalias nocapture noundef readonly %2) local_unnamed_addr #3 {
  %4 = icmp sgt i64 %0, 0
  br i1 %4, label %5, label %22

5:                                                ; preds = %3
  %6 = and i64 %0, 1
  %7 = icmp eq i64 %0, 1
  br i1 %7, label %10, label %8

8:                                                ; preds = %5
  %9 = and i64 %0, 9223372036854775806
  br label %24

10:                                               ; preds = %43, %5
  %11 = phi i64 [ poison, %5 ], [ %44, %43 ]
  %12 = phi i64 [ 0, %5 ], [ %45, %43 ]
  %13 = phi i64 [ 0, %5 ], [ %44, %43 ]
  %14 = icmp eq i64 %6, 0
  br i1 %14, label %22, label %15

15:                                               ; preds = %10
  %16 = getelementptr inbounds i64, ptr %2, i64 %12
  %17 = load i64, ptr %16, align 8, !tbaa !18
  %18 = icmp sgt i64 %17, 0
  br i1 %18, label %19, label %22

19:                                               ; preds = %15
  %20 = getelementptr inbounds i64, ptr %1, i64 %13
  store i64 %17, ptr %20, align 8, !tbaa !18
  %21 = add i64 %13, 1
  br label %22

22:                                               ; preds = %10, %19, %15, %3
  %23 = phi i64 [ 0, %3 ], [ %11, %10 ], [ %21, %19 ], [ %13, %15 ]
  ret i64 %23

24:                                               ; preds = %43, %8
  %25 = phi i64 [ 0, %8 ], [ %45, %43 ]
  %26 = phi i64 [ 0, %8 ], [ %44, %43 ]
  %27 = phi i64 [ 0, %8 ], [ %46, %43 ]
  %28 = getelementptr inbounds i64, ptr %2, i64 %25
  %29 = load i64, ptr %28, align 8, !tbaa !18
  %30 = icmp sgt i64 %29, 0
  br i1 %30, label %31, label %34

31:                                               ; preds = %24
  %32 = getelementptr inbounds i64, ptr %1, i64 %26
  store i64 %29, ptr %32, align 8, !tbaa !18
  %33 = add i64 %26, 1
  br label %34

34:                                               ; preds = %24, %31
  %35 = phi i64 [ %33, %31 ], [ %26, %24 ]
  %36 = or disjoint i64 %25, 1
  %37 = getelementptr inbounds i64, ptr %2, i64 %36
  %38 = load i64, ptr %37, align 8, !tbaa !18
  %39 = icmp sgt i64 %38, 0
  br i1 %39, label %40, label %43

40:                                               ; preds = %34
  %41 = getelementptr inbounds i64, ptr %1, i64 %35
  store i64 %38, ptr %41, align 8, !tbaa !18
  %42 = add i64 %35, 1
  br label %43

43:                                               ; preds = %40, %34
  %44 = phi i64 [ %42, %40 ], [ %35, %34 ]
  %45 = add nuw nsw i64 %25, 2
  %46 = add i64 %27, 2
  %47 = icmp eq i64 %46, %9
  br i1 %47, label %10, label %24, !llvm.loop !38
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local noundef i64 @fn_max_subarray(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #0 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %21

4:                                                ; preds = %2
  %5 = and i64 %0, 1
  %6 = icmp eq i64 %0, 1
  br i1 %6, label %9, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775806
  br label %23

9:                                                ; preds = %23, %4
  %10 = phi i64 [ poison, %4 ], [ %38, %23 ]
  %11 = phi i64 [ 0, %4 ], [ %39, %23 ]
  %12 = phi i64 [ 0, %4 ], [ %37, %23 ]
  %13 = phi i64 [ 0, %4 ], [ %38, %23 ]
  %14 = icmp eq i64 %5, 0
  br i1 %14, label %21, label %15

15:                                               ; preds = %9
  %16 = getelementptr inbounds i64, ptr %1, i64 %11
  %17 = load i64, ptr %16, align 8, !tbaa !18
  %18 = add i64 %17, %12
  %19 = tail call i64 @llvm.smax.i64(i64 %18, i64 %13)
  %20 = tail call i64 @llvm.smax.i64(i64 %19, i64 0)
  br label %21

21:                                               ; preds = %15, %9, %2
  %22 = phi i64 [ 0, %2 ], [ %10, %9 ], [ %20, %15 ]
  ret i64 %22

23:                                               ; preds = %23, %7
  %24 = phi i64 [ 0, %7 ], [ %39, %23 ]
  %25 = phi i64 [ 0, %7 ], [ %37, %23 ]
  %26 = phi i64 [ 0, %7 ], [ %38, %23 ]
  %27 = phi i64 [ 0, %7 ], [ %40, %23 ]
  %28 = getelementptr inbounds i64, ptr %1, i64 %24
  %29 = load i64, ptr %28, align 8, !tbaa !18
  %30 = add i64 %29, %25
  %31 = tail call noundef i64 @llvm.smax.i64(i64 %30, i64 0)
  %32 = tail call noundef i64 @llvm.smax.i64(i64 %26, i64 %31)
  %33 = or disjoint i64 %24, 1
  %34 = getelementptr inbounds i64, ptr %1, i64 %33
  %35 = load i64, ptr %34, align 8, !tbaa !18
  %36 = add i64 %35, %31
  %37 = tail call noundef i64 @llvm.smax.i64(i64 %36, i64 0)
  %38 = tail call noundef i64 @llvm.smax.i64(i64 %32, i64 %37)
  %39 = add nuw nsw i64 %24, 2
  %40 = add i64 %27, 2
  %41 = icmp eq i64 %40, %8
  br i1 %41, label %9, label %23, !llvm.loop !39
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i64 @fn_mod_power(i64 noundef %0, i64 noundef %1, i64 noundef %2) local_unnamed_addr #4 {
  %4 = icmp eq i64 %1, 0
  br i1 %4, label %20, label %5

5:                                                ; preds = %3, %15
  %6 = phi i64 [ %17, %15 ], [ %0, %3 ]
  %7 = phi i64 [ %18, %15 ], [ %1, %3 ]
  %8 = phi i64 [ %16, %15 ], [ 1, %3 ]
  %9 = urem i64 %6, %2
  %10 = and i64 %7, 1
  %11 = icmp eq i64 %10, 0
  br i1 %11, label %15, label %12

12:                                               ; preds = %5
  %13 = mul i64 %9, %8
  %14 = urem i64 %13, %2
  br label %15

15:                                               ; preds = %12, %5
  %16 = phi i64 [ %14, %12 ], [ %8, %5 ]
  %17 = mul i64 %9, %9
  %18 = lshr i64 %7, 1
  %19 = icmp ult i64 %7, 2
  br i1 %19, label %20, label %5, !llvm.loop !40

20:                                               ; preds = %15, %3
  %21 = phi i64 [ 1, %3 ], [ %16, %15 ]
  ret i64 %21
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local i64 @fn_reverse_digits(i64 noundef %0) local_unnamed_addr #4 {
  %2 = icmp eq i64 %0, 0
  br i1 %2, label %12, label %3

3:                                                ; preds = %1, %3
  %4 = phi i64 [ %8, %3 ], [ 0, %1 ]
  %5 = phi i64 [ %9, %3 ], [ %0, %1 ]
  %6 = mul i64 %4, 10
  %7 = srem i64 %5, 10
  %8 = add i64 %6, %7
  %9 = sdiv i64 %5, 10
  %10 = add i64 %5, 9
  %11 = icmp ult i64 %10, 19
  br i1 %11, label %12, label %3, !llvm.loop !41

12:                                               ; preds = %3, %1
  %13 = phi i64 [ 0, %1 ], [ %8, %3 ]
  ret i64 %13
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local i32 @fn_next_power_of_two(i32 noundef %0) local_unnamed_addr #5 {
  %2 = add i32 %0, -1
  %3 = lshr i32 %2, 1
  %4 = or i32 %3, %2
  %5 = lshr i32 %4, 2
  %6 = or i32 %5, %4
  %7 = lshr i32 %6, 4
  %8 = or i32 %7, %6
  %9 = lshr i32 %8, 8
  %10 = or i32 %9, %8
  %11 = lshr i32 %10, 16
  %12 = or i32 %11, %10
  %13 = add i32 %12, 1
  ret i32 %13
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local noundef zeroext i1 @fn_is_leap(i32 noundef %0) local_unnamed_addr #5 {
  %2 = and i32 %0, 3
  %3 = icmp eq i32 %2, 0
  br i1 %3, label %4, label %10

4:                                                ; preds = %1
  %5 = srem i32 %0, 100
  %6 = icmp eq i32 %5, 0
  br i1 %6, label %7, label %10

7:                                                ; preds = %4
  %8 = srem i32 %0, 400
  %9 = icmp eq i32 %8, 0
  br label %10

10:                                               ; preds = %4, %7, %1
  %11 = phi i1 [ false, %1 ], [ true, %4 ], [ %9, %7 ]
  ret i1 %11
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_insertion_sort(i64 noundef %0, ptr noalias nocapture noundef %1) local_unnamed_addr #3 {
  %3 = icmp sgt i64 %0, 1
  br i1 %3, label %4, label %28

4:                                                ; preds = %2
  %5 = add nsw i64 %0, -1
  %6 = and i64 %5, 1
  %7 = icmp eq i64 %0, 2
  br i1 %7, label %10, label %8

8:                                                ; preds = %4
  %9 = and i64 %5, -2
  br label %29

10:                                               ; preds = %58, %4
  %11 = phi i64 [ 1, %4 ], [ %61, %58 ]
  %12 = icmp eq i64 %6, 0
  br i1 %12, label %28, label %13

13:                                               ; preds = %10
  %14 = getelementptr inbounds i32, ptr %1, i64 %11
  %15 = load i32, ptr %14, align 4, !tbaa !12
  br label %16

16:                                               ; preds = %22, %13
  %17 = phi i64 [ %11, %13 ], [ %18, %22 ]
  %18 = add nsw i64 %17, -1
  %19 = getelementptr inbounds i32, ptr %1, i64 %18
  %20 = load i32, ptr %19, align 4, !tbaa !12
  %21 = icmp sgt i32 %20, %15
  br i1 %21, label %22, label %25

22:                                               ; preds = %16
  %23 = getelementptr inbounds i32, ptr %1, i64 %17
  store i32 %20, ptr %23, align 4, !tbaa !12
  %24 = icmp sgt i64 %17, 1
  br i1 %24, label %16, label %25, !llvm.loop !42

25:                                               ; preds = %22, %16
  %26 = phi i64 [ 0, %22 ], [ %17, %16 ]
  %27 = getelementptr inbounds i32, ptr %1, i64 %26
  store i32 %15, ptr %27, align 4, !tbaa !12
  br label %28

28:                                               ; preds = %25, %10, %2
  ret void

29:                                               ; preds = %58, %8
  %30 = phi i64 [ 1, %8 ], [ %61, %58 ]
  %31 = phi i64 [ 0, %8 ], [ %62, %58 ]
  %32 = getelementptr inbounds i32, ptr %1, i64 %30
  %33 = load i32, ptr %32, align 4, !tbaa !12
  br label %34

34:                                               ; preds = %29, %40
  %35 = phi i64 [ %30, %29 ], [ %36, %40 ]
  %36 = add nsw i64 %35, -1
  %37 = getelementptr inbounds i32, ptr %1, i64 %36
  %38 = load i32, ptr %37, align 4, !tbaa !12
  %39 = icmp sgt i32 %38, %33
  br i1 %39, label %40, label %43

40:                                               ; preds = %34
  %41 = getelementptr inbounds i32, ptr %1, i64 %35
  store i32 %38, ptr %41, align 4, !tbaa !12
  %42 = icmp sgt i64 %35, 1
  br i1 %42, label %34, label %43, !llvm.loop !42

43:                                               ; preds = %40, %34
  %44 = phi i64 [ 0, %40 ], [ %35, %34 ]
  %45 = getelementptr inbounds i32, ptr %1, i64 %44
  store i32 %33, ptr %45, align 4, !tbaa !12
  %46 = add nuw nsw i64 %30, 1
  %47 = getelementptr inbounds i32, ptr %1, i64 %46
  %48 = load i32, ptr %47, align 4, !tbaa !12
  br label %49

49:                                               ; preds = %55, %43
  %50 = phi i64 [ %46, %43 ], [ %51, %55 ]
  %51 = add nsw i64 %50, -1
  %52 = getelementptr inbounds i32, ptr %1, i64 %51
  %53 = load i32, ptr %52, align 4, !tbaa !12
  %54 = icmp sgt i32 %53, %48
  br i1 %54, label %55, label %58

55:                                               ; preds = %49
  %56 = getelementptr inbounds i32, ptr %1, i64 %50
  store i32 %53, ptr %56, align 4, !tbaa !12
  %57 = icmp sgt i64 %50, 1
  br i1 %57, label %49, label %58, !llvm.loop !42

58:                                               ; preds = %55, %49
  %59 = phi i64 [ 0, %55 ], [ %50, %49 ]
  %60 = getelementptr inbounds i32, ptr %1, i64 %59
  store i32 %48, ptr %60, align 4, !tbaa !12
  %61 = add nuw nsw i64 %30, 2
  %62 = add i64 %31, 2
  %63 = icmp eq i64 %62, %9
  br i1 %63, label %10, label %29, !llvm.loop !43
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local double @fn_variance(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #0 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %4, label %9

4:                                                ; preds = %2
  %5 = and i64 %0, 7
  %6 = icmp ult i64 %0, 8
  br i1 %6, label %11, label %7

7:                                                ; preds = %4
  %8 = and i64 %0, 9223372036854775800
  br label %35

9:                                                ; preds = %2
  %10 = sitofp i64 %0 to double
  br label %90

11:                                               ; preds = %35, %4
  %12 = phi double [ poison, %4 ], [ %69, %35 ]
  %13 = phi i64 [ 0, %4 ], [ %70, %35 ]
  %14 = phi double [ 0.000000e+00, %4 ], [ %69, %35 ]
  %15 = icmp eq i64 %5, 0
  br i1 %15, label %26, label %16

16:                                               ; preds = %11, %16
  %17 = phi i64 [ %23, %16 ], [ %13, %11 ]
  %18 = phi double [ %22, %16 ], [ %14, %11 ]
  %19 = phi i64 [ %24, %16 ], [ 0, %11 ]
  %20 = getelementptr inbounds double, ptr %1, i64 %17
  %21 = load double, ptr %20, align 8, !tbaa !4
  %22 = fadd double %18, %21
  %23 = add nuw nsw i64 %17, 1
  %24 = add i64 %19, 1
  %25 = icmp eq i64 %24, %5
  br i1 %25, label %26, label %16, !llvm.loop !44

26:                                               ; preds = %16, %11
  %27 = phi double [ %12, %11 ], [ %22, %16 ]
  %28 = sitofp i64 %0 to double
  %29 = fdiv double %27, %28
  br i1 %3, label %30, label %90

30:                                               ; preds = %26
  %31 = and i64 %0, 3
  %32 = icmp ult i64 %0, 4
  br i1 %32, label %73, label %33

33:                                               ; preds = %30
  %34 = and i64 %0, 9223372036854775804
  br label %94

35:                                               ; preds = %35, %7
  %36 = phi i64 [ 0, %7 ], [ %70, %35 ]
  %37 = phi double [ 0.000000e+00, %7 ], [ %69, %35 ]
  %38 = phi i64 [ 0, %7 ], [ %71, %35 ]
  %39 = getelementptr inbounds double, ptr %1, i64 %36
  %40 = load double, ptr %39, align 8, !tbaa !4
  %41 = fadd double %37, %40
  %42 = or disjoint i64 %36, 1
  %43 = getelementptr inbounds double, ptr %1, i64 %42
  %44 = load double, ptr %43, align 8, !tbaa !4
  %45 = fadd double %41, %44
  %46 = or disjoint i64 %36, 2
  %47 = getelementptr inbounds double, ptr %1, i64 %46
  %48 = load double, ptr %47, align 8, !tbaa !4
  %49 = fadd double %45, %48
  %50 = or disjoint i64 %36, 3
  %51 = getelementptr inbounds double, ptr %1, i64 %50
  %52 = load double, ptr %51, align 8, !tbaa !4
  %53 = fadd double %49, %52
  %54 = or disjoint i64 %36, 4
  %55 = getelementptr inbounds double, ptr %1, i64 %54
  %56 = load double, ptr %55, align 8, !tbaa !4
  %57 = fadd double %53, %56
  %58 = or disjoint i64 %36, 5
  %59 = getelementptr inbounds double, ptr %1, i64 %58
  %60 = load double, ptr %59, align 8, !tbaa !4
  %61 = fadd double %57, %60
  %62 = or disjoint i64 %36, 6
  %63 = getelementptr inbounds double, ptr %1, i64 %62
  %64 = load double, ptr %63, align 8, !tbaa !4
  %65 = fadd double %61, %64
  %66 = or disjoint i64 %36, 7
  %67 = getelementptr inbounds double, ptr %1, i64 %66
  %68 = load double, ptr %67, align 8, !tbaa !4
  %69 = fadd double %65, %68
  %70 = add nuw nsw i64 %36, 8
  %71 = add i64 %38, 8
  %72 = icmp eq i64 %71, %8
  br i1 %72, label %11, label %35, !llvm.loop !45

73:                                               ; preds = %94, %30
  %74 = phi double [ poison, %30 ], [ %120, %94 ]
  %75 = phi i64 [ 0, %30 ], [ %121, %94 ]
  %76 = phi double [ 0.000000e+00, %30 ], [ %120, %94 ]
  %77 = icmp eq i64 %31, 0
  br i1 %77, label %90, label %78

78:                                               ; preds = %73, %78
  %79 = phi i64 [ %87, %78 ], [ %75, %73 ]
  %80 = phi double [ %86, %78 ], [ %76, %73 ]
  %81 = phi i64 [ %88, %78 ], [ 0, %73 ]
  %82 = getelementptr inbounds double, ptr %1, i64 %79
  %83 = load double, ptr %82, align 8, !tbaa !4
  %84 = fsub double %83, %29
  %85 = fmul double %84, %84
  %86 = fadd double %80, %85
  %87 = add nuw nsw i64 %79, 1
  %88 = add i64 %81, 1
  %89 = icmp eq i64 %88, %31
  br i1 %89, label %90, label %78, !llvm.loop !46

90:                                               ; preds = %73, %78, %9, %26
  %91 = phi double [ %28, %26 ], [ %10, %9 ], [ %28, %78 ], [ %28, %73 ]
  %92 = phi double [ 0.000000e+00, %26 ], [ 0.000000e+00, %9 ], [ %74, %73 ], [ %86, %78 ]
  %93 = fdiv double %92, %91
  ret double %93

94:                                               ; preds = %94, %33
  %95 = phi i64 [ 0, %33 ], [ %121, %94 ]
  %96 = phi double [ 0.000000e+00, %33 ], [ %120, %94 ]
  %97 = phi i64 [ 0, %33 ], [ %122, %94 ]
  %98 = getelementptr inbounds double, ptr %1, i64 %95
  %99 = load double, ptr %98, align 8, !tbaa !4
  %100 = fsub double %99, %29
  %101 = fmul double %100, %100
  %102 = fadd double %96, %101
  %103 = or disjoint i64 %95, 1
  %104 = getelementptr inbounds double, ptr %1, i64 %103
  %105 = load double, ptr %104, align 8, !tbaa !4
  %106 = fsub double %105, %29
  %107 = fmul double %106, %106
  %108 = fadd double %102, %107
  %109 = or disjoint i64 %95, 2
  %110 = getelementptr inbounds double, ptr %1, i64 %109
  %111 = load double, ptr %110, align 8, !tbaa !4
  %112 = fsub double %111, %29
  %113 = fmul double %112, %112
  %114 = fadd double %108, %113
  %115 = or disjoint i64 %95, 3
  %116 = getelementptr inbounds double, ptr %1, i64 %115
  %117 = load double, ptr %116, align 8, !tbaa !4
  %118 = fsub double %117, %29
  %119 = fmul double %118, %118
  %120 = fadd double %114, %119
  %121 = add nuw nsw i64 %95, 4
  %122 = add i64 %97, 4
  %123 = icmp eq i64 %122, %34
  br i1 %123, label %73, label %94, !llvm.loop !47
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local noundef zeroext i1 @fn_is_palindrome(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #0 {
  %3 = icmp slt i64 %0, 2
  br i1 %3, label %18, label %4

4:                                                ; preds = %2
  %5 = add nsw i64 %0, -1
  br label %10

6:                                                ; preds = %10
  %7 = add nuw nsw i64 %12, 1
  %8 = add nsw i64 %11, -1
  %9 = icmp slt i64 %7, %8
  br i1 %9, label %10, label %18, !llvm.loop !48

10:                                               ; preds = %4, %6
  %11 = phi i64 [ %8, %6 ], [ %5, %4 ]
  %12 = phi i64 [ %7, %6 ], [ 0, %4 ]
  %13 = getelementptr inbounds i8, ptr %1, i64 %12
  %14 = load i8, ptr %13, align 1, !tbaa !22
  %15 = getelementptr inbounds i8, ptr %1, i64 %11
  %16 = load i8, ptr %15, align 1, !tbaa !22
  %17 = icmp eq i8 %14, %16
  br i1 %17, label %6, label %18

18:                                               ; preds = %10, %6, %2
  %19 = phi i1 [ true, %2 ], [ %17, %6 ], [ %17, %10 ]
  ret i1 %19
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local zeroext i8 @fn_crc8(i64 noundef %0, ptr noalias nocapture noundef readonly %1) local_unnamed_addr #0 {
  %3 = icmp sgt i64 %0, 0
  br i1 %3, label %6, label %4

4:                                                ; preds = %6, %2
  %5 = phi i8 [ 0, %2 ], [ %43, %6 ]
  ret i8 %5

6:                                                ; preds = %2, %6
  %7 = phi i64 [ %44, %6 ], [ 0, %2 ]
  %8 = phi i8 [ %43, %6 ], [ 0, %2 ]
  %9 = getelementptr inbounds i8, ptr %1, i64 %7
  %10 = load i8, ptr %9, align 1, !tbaa !22
  %11 = xor i8 %10, %8
  %12 = shl i8 %11, 1
  %13 = xor i8 %12, 7
  %14 = icmp slt i8 %11, 0
  %15 = select i1 %14, i8 %13, i8 %12
  %16 = shl i8 %15, 1
  %17 = xor i8 %16, 7
  %18 = icmp slt i8 %15, 0
  %19 = select i1 %18, i8 %17, i8 %16
  %20 = shl i8 %19, 1
  %21 = xor i8 %20, 7
  %22 = icmp slt i8 %19, 0
  %23 = select i1 %22, i8 %21, i8 %20
  %24 = shl i8 %23, 1
  %25 = xor i8 %24, 7
  %26 = icmp slt i8 %23, 0
  %27 = select i1 %26, i8 %25, i8 %24
  %28 = shl i8 %27, 1
  %29 = xor i8 %28, 7
  %30 = icmp slt i8 %27, 0
  %31 = select i1 %30, i8 %29, i8 %28
  %32 = shl i8 %31, 1
  %33 = xor i8 %32, 7
  %34 = icmp slt i8 %31, 0
  %35 = select i1 %34, i8 %33, i8 %32
  %36 = shl i8 %35, 1
  %37 = xor i8 %36, 7
  %38 = icmp slt i8 %35, 0
  %39 = select i1 %38, i8 %37, i8 %36
  %40 = shl i8 %39, 1
  %41 = xor i8 %40, 7
  %42 = icmp slt i8 %39, 0
  %43 = select i1 %42, i8 %41, i8 %40
  %44 = add nuw nsw i64 %7, 1
  %45 = icmp eq i64 %44, %0
  br i1 %45, label %4, label %6, !llvm.loop !49
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @fn_distance(i64 noundef %0, ptr noalias nocapture noundef readonly %1, ptr noalias nocapture noundef readonly %2) local_unnamed_addr #0 {
  %4 = icmp sgt i64 %0, 0
  br i1 %4, label %5, label %25

5:                                                ; preds = %3
  %6 = and i64 %0, 1
  %7 = icmp eq i64 %0, 1
  br i1 %7, label %10, label %8

8:                                                ; preds = %5
  %9 = and i64 %0, 9223372036854775806
  br label %27

10:                                               ; preds = %27, %5
  %11 = phi i64 [ poison, %5 ], [ %49, %27 ]
  %12 = phi i64 [ 0, %5 ], [ %50, %27 ]
  %13 = phi i64 [ 0, %5 ], [ %49, %27 ]
  %14 = icmp eq i64 %6, 0
  br i1 %14, label %25, label %15

15:                                               ; preds = %10
  %16 = getelementptr inbounds i32, ptr %1, i64 %12
  %17 = load i32, ptr %16, align 4, !tbaa !12
  %18 = sext i32 %17 to i64
  %19 = getelementptr inbounds i32, ptr %2, i64 %12
  %20 = load i32, ptr %19, align 4, !tbaa !12
  %21 = sext i32 %20 to i64
  %22 = sub nsw i64 %18, %21
  %23 = tail call range(i64 0, 4294967296) i64 @llvm.abs.i64(i64 %22, i1 true)
  %24 = add i64 %23, %13
  br label %25

25:                                               ; preds = %15, %10, %3
  %26 = phi i64 [ 0, %3 ], [ %11, %10 ], [ %24, %15 ]
  ret i64 %26

27:                                               ; preds = %27, %8
  %28 = phi i64 [ 0, %8 ], [ %50, %27 ]
  %29 = phi i64 [ 0, %8 ], [ %49, %27 ]
  %30 = phi i64 [ 0, %8 ], [ %51, %27 ]
  %31 = getelementptr inbounds i32, ptr %1, i64 %28
  %32 = load i32, ptr %31, align 4, !tbaa !12
  %33 = sext i32 %32 to i64
  %34 = getelementptr inbounds i32, ptr %2, i64 %28
  %35 = load i32, ptr %34, align 4, !tbaa !12
  %36 = sext i32 %35 to i64
  %37 = sub nsw i64 %33, %36
  %38 = tail call range(i64 0, 4294967296) i64 @llvm.abs.i64(i64 %37, i1 true)
  %39 = add i64 %38, %29
  %40 = or disjoint i64 %28, 1
  %41 = getelementptr inbounds i32, ptr %1, i64 %40
  %42 = load i32, ptr %41, align 4, !tbaa !12
  %43 = sext i32 %42 to i64
  %44 = getelementptr inbounds i32, ptr %2, i64 %40
  %45 = load i32, ptr %44, align 4, !tbaa !12
  %46 = sext i32 %45 to i64
  %47 = sub nsw i64 %43, %46
  %48 = tail call range(i64 0, 4294967296) i64 @llvm.abs.i64(i64 %47, i1 true)
  %49 = add i64 %48, %39
  %50 = add nuw nsw i64 %28, 2
  %51 = add i64 %30, 2
  %52 = icmp eq i64 %51, %9
  br i1 %52, label %10, label %27, !llvm.loop !50
}

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @fn_matmul(i64 noundef %0, i64 noundef %1, i64 noundef %2, ptr noalias nocapture noundef writeonly %3, ptr noalias nocapture noundef readonly %4, ptr noalias nocapture noundef readonly %5) local_unnamed_addr #3 {
  %7 = icmp sgt i64 %0, 0
  br i1 %7, label %8, label %22

8:                                                ; preds = %6
  %9 = icmp sgt i64 %1, 0
  %10 = icmp sgt i64 %2, 0
  %11 = and i64 %2, 3
  %12 = icmp ult i64 %2, 4
  %13 = and i64 %2, 9223372036854775804
  %14 = icmp eq i64 %11, 0
  br label %15

15:                                               ; preds = %8, %27
  %16 = phi i64 [ 0, %8 ], [ %28, %27 ]
  br i1 %9, label %17, label %27

17:                                               ; preds = %15
  %18 = mul nsw i64 %16, %2
  %19 = getelementptr inbounds double, ptr %4, i64 %18
  %20 = mul nuw nsw i64 %16, %1
  %21 = getelementptr inbounds double, ptr %3, i64 %20
  br label %23

22:                                               ; preds = %27, %6
  ret void

23:                                               ; preds = %17, %48
  %24 = phi i64 [ 0, %17 ], [ %51, %48 ]
  %25 = getelementptr double, ptr %5, i64 %24
  br i1 %10, label %26, label %48

26:                                               ; preds = %23
  br i1 %12, label %30, label %53

27:                                               ; preds = %48, %15
  %28 = add nuw nsw i64 %16, 1
  %29 = icmp eq i64 %28, %0
  br i1 %29, label %22, label %15, !llvm.loop !51

30:                                               ; preds = %53, %26
  %31 = phi double [ poison, %26 ], [ %87, %53 ]
  %32 = phi i64 [ 0, %26 ], [ %88, %53 ]
  %33 = phi double [ 0.000000e+00, %26 ], [ %87, %53 ]
  br i1 %14, label %48, label %34

34:                                               ; preds = %30, %34
  %35 = phi i64 [ %45, %34 ], [ %32, %30 ]
  %36 = phi double [ %44, %34 ], [ %33, %30 ]
  %37 = phi i64 [ %46, %34 ], [ 0, %30 ]
  %38 = getelementptr inbounds double, ptr %19, i64 %35
  %39 = load double, ptr %38, align 8, !tbaa !4
  %40 = mul nuw nsw i64 %35, %1
  %41 = getelementptr double, ptr %25, i64 %40
  %42 = load double, ptr %41, align 8, !tbaa !4
  %43 = fmul double %39, %42
  %44 = fadd double %36, %43
  %45 = add nuw nsw i64 %35, 1
  %46 = add i64 %37, 1
  %47 = icmp eq i64 %46, %11
  br i1 %47, label %48, label %34, !llvm.loop !52

48:                                               ; preds = %30, %34, %23
  %49 = phi double [ 0.000000e+00, %23 ], [ %31, %30 ], [ %44, %34 ]
  %50 = getelementptr inbounds double, ptr %21, i64 %24
  store double %49, ptr %50, align 8, !tbaa !4
  %51 = add nuw nsw i64 %24, 1
  %52 = icmp eq i64 %51, %1
  br i1 %52, label %27, label %23, !llvm.loop !53

53:                                               ; preds = %26, %53
  %54 = phi i64 [ %88, %53 ], [ 0, %26 ]
  %55 = phi double [ %87, %53 ], [ 0.000000e+00, %26 ]
  %56 = phi i64 [ %89, %53 ], [ 0, %26 ]
  %57 = getelementptr inbounds double, ptr %19, i64 %54
  %58 = load double, ptr %57, align 8, !tbaa !4
  %59 = mul nuw nsw i64 %54, %1
  %60 = getelementptr double, ptr %25, i64 %59
  %61 = load double, ptr %60, align 8, !tbaa !4
  %62 = fmul double %58, %61
  %63 = fadd double %55, %62
  %64 = or disjoint i64 %54, 1
  %65 = getelementptr inbounds double, ptr %19, i64 %64
  %66 = load double, ptr %65, align 8, !tbaa !4
  %67 = mul nuw nsw i64 %64, %1
  %68 = getelementptr double, ptr %25, i64 %67
  %69 = load double, ptr %68, align 8, !tbaa !4
  %70 = fmul double %66, %69
  %71 = fadd double %63, %70
  %72 = or disjoint i64 %54, 2
  %73 = getelementptr inbounds double, ptr %19, i64 %72
  %74 = load double, ptr %73, align 8, !tbaa !4
  %75 = mul nuw nsw i64 %72, %1
  %76 = getelementptr double, ptr %25, i64 %75
  %77 = load double, ptr %76, align 8, !tbaa !4
  %78 = fmul double %74, %77
  %79 = fadd double %71, %78
  %80 = or disjoint i64 %54, 3
  %81 = getelementptr inbounds double, ptr %19, i64 %80
  %82 = load double, ptr %81, align 8, !tbaa !4
  %83 = mul nuw nsw i64 %80, %1
  %84 = getelementptr double, ptr %25, i64 %83
  %85 = load double, ptr %84, align 8, !tbaa !4
  %86 = fmul double %82, %85
  %87 = fadd double %79, %86
  %88 = add nuw nsw i64 %54, 4
  %89 = add i64 %56, 4
  %90 = icmp eq i64 %89, %13
  br i1 %90, label %30, label %53, !llvm.loop !54
}

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define dso_local noundef i64 @fn_euclid(i64 noundef %0, i64 noundef %1) local_unnamed_addr #4 {
  br label %3

3:                                                ; preds = %6, %2
  %4 = phi i64 [ %0, %2 ], [ %5, %6 ]
  %5 = phi i64 [ %1, %2 ], [ %7, %6 ]
  switch i64 %5, label %8 [
    i64 0, label %10
    i64 -1, label %6
  ]

6:                                                ; preds = %3, %8
  %7 = phi i64 [ 0, %3 ], [ %9, %8 ]
  br label %3

8:                                                ; preds = %3
  %9 = srem i64 %4, %5
  br label %6

10:                                               ; preds = %3
  ret i64 %4
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local double @fn_newton(double noundef %0) local_unnamed_addr #5 {
  %2 = fdiv double %0, %0
  %3 = fadd double %2, %0
  %4 = fmul double %3, 5.000000e-01
  %5 = fdiv double %0, %4
  %6 = fadd double %4, %5
  %7 = fmul double %6, 5.000000e-01
  %8 = fdiv double %0, %7
  %9 = fadd double %7, %8
  %10 = fmul double %9, 5.000000e-01
  %11 = fdiv double %0, %10
  %12 = fadd double %10, %11
  %13 = fmul double %12, 5.000000e-01
  %14 = fdiv double %0, %13
  %15 = fadd double %13, %14
  %16 = fmul double %15, 5.000000e-01
  %17 = fdiv double %0, %16
  %18 = fadd double %16, %17
  %19 = fmul double %18, 5.000000e-01
  %20 = fdiv double %0, %19
  %21 = fadd double %19, %20
  %22 = fmul double %21, 5.000000e-01
  %23 = fdiv double %0, %22
  %24 = fadd double %22, %23
  %25 = fmul double %24, 5.000000e-01
  %26 = fdiv double %0, %25
  %27 = fadd double %25, %26
  %28 = fmul double %27, 5.000000e-01
  %29 = fdiv double %0, %28
  %30 = fadd double %28, %29
  %31 = fmul double %30, 5.000000e-01
  %32 = fdiv double %0, %31
  %33 = fadd double %31, %32
  %34 = fmul double %33, 5.000000e-01
  %35 = fdiv double %0, %34
  %36 = fadd double %34, %35
  %37 = fmul double %36, 5.000000e-01
  %38 = fdiv double %0, %37
  %39 = fadd double %37, %38
  %40 = fmul double %39, 5.000000e-01
  %41 = fdiv double %0, %40
  %42 = fadd double %40, %41
  %43 = fmul double %42, 5.000000e-01
  %44 = fdiv double %0, %43
  %45 = fadd double %43, %44
  %46 = fmul double %45, 5.000000e-01
  %47 = fdiv double %0, %46
  %48 = fadd double %46, %47
  %49 = fmul double %48, 5.000000e-01
  %50 = fdiv double %0, %49
  %51 = fadd double %49, %50
  %52 = fmul double %51, 5.000000e-01
  %53 = fdiv double %0, %52
  %54 = fadd double %52, %53
  %55 = fmul double %54, 5.000000e-01
  %56 = fdiv double %0, %55
  %57 = fadd double %55, %56
  %58 = fmul double %57, 5.000000e-01
  %59 = fdiv double %0, %58
  %60 = fadd double %58, %59
  %61 = fmul double %60, 5.000000e-01
  ret double %61
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable
define dso_local void @fn_shift_left(i64 noundef %0, ptr noalias nocapture noundef %1) local_unnamed_addr #2 {
  %3 = icmp eq i64 %0, 0
  br i1 %3, label %14, label %4

4:                                                ; preds = %2
  %5 = load i64, ptr %1, align 8, !tbaa !18
  %6 = icmp sgt i64 %0, 1
  br i1 %6, label %7, label %11

7:                                                ; preds = %4
  %8 = getelementptr i8, ptr %1, i64 8
  %9 = shl i64 %0, 3
  %10 = add i64 %9, -8
  tail call void @llvm.memmove.p0.p0.i64(ptr nonnull align 8 %1, ptr align 8 %8, i64 %10, i1 false), !tbaa !18
  br label %11

11:                                               ; preds = %7, %4
  %12 = getelementptr i64, ptr %1, i64 %0
  %13 = getelementptr i8, ptr %12, i64 -8
  store i64 %5, ptr %13, align 8, !tbaa !18
  br label %14

14:                                               ; preds = %2, %11
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smax.i64(i64, i64) #6

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr nocapture writeonly, i8, i64, i1 immarg) #7

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias nocapture writeonly, ptr noalias nocapture readonly, i64, i1 immarg) #8

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.abs.i64(i64, i1 immarg) #6

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memmove.p0.p0.i64(ptr nocapture writeonly, ptr nocapture readonly, i64, i1 immarg) #8

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nofree norecurse nosync nounwind memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nofree norecurse nosync nounwind memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #8 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }

!llvm.module.flags = !{!0, !1, !2, !3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"double", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = distinct !{!8, !9}
!9 = !{!"llvm.loop.unroll.disable"}
!10 = distinct !{!10, !11}
!11 = !{!"llvm.loop.mustprogress"}
!12 = !{!13, !13, i64 0}
!13 = !{!"int", !6, i64 0}
!14 = !{!15, !15, i64 0}
!15 = !{!"float", !6, i64 0}
!16 = distinct !{!16, !9}
!17 = distinct !{!17, !11}
!18 = !{!19, !19, i64 0}
!19 = !{!"long", !6, i64 0}
!20 = distinct !{!20, !11}
!21 = distinct !{!21, !11}
!22 = !{!6, !6, i64 0}
!23 = distinct !{!23, !9}
!24 = distinct !{!24, !11}
!25 = distinct !{!25, !9}
!26 = distinct !{!26, !11}
!27 = distinct !{!27, !11}
!28 = distinct !{!28, !9}
!29 = distinct !{!29, !11}
!30 = distinct !{!30, !11}
!31 = distinct !{!31, !9}
!32 = distinct !{!32, !11}
!33 = distinct !{!33, !11}
!34 = distinct !{!34, !9}
!35 = distinct !{!35, !11}
!36 = distinct !{!36, !11}
!37 = distinct !{!37, !11}
!38 = distinct !{!38, !11}
!39 = distinct !{!39, !11}
!40 = distinct !{!40, !11}
!41 = distinct !{!41, !11}
!42 = distinct !{!42, !11}
!43 = distinct !{!43, !11}
!44 = distinct !{!44, !9}
!45 = distinct !{!45, !11}
!46 = distinct !{!46, !9}
!47 = distinct !{!47, !11}
!48 = distinct !{!48, !11}
!49 = distinct !{!49, !11}
!50 = distinct !{!50, !11}
!51 = distinct !{!51, !11}
!52 = distinct !{!52, !9}
!53 = distinct !{!53, !11}
!54 = distinct !{!54, !11}
